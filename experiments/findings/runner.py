"""Plays a study's experiments, saves its tables and pictures, and fills in its section of the findings."""

import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pandas as pd
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from matplotlib.figure import Figure

from findings import figures
from scatlab.files import replacing, write_file
from scatlab.lab.experiments import Source, experiment
from scatlab.lab.results import Results
from scatlab.pages import style

_HERE = Path(__file__).parent
STUDY_FILES = _HERE.parent / "studies"
_TEMPLATES = Environment(
    loader=FileSystemLoader(_HERE / "templates"),
    undefined=StrictUndefined,
    trim_blocks=True,
    keep_trailing_newline=True,
)
_TEMPLATES.filters |= {"table": figures.table, "points": figures.points, "percent": figures.percent}


class StudyRunner:
    """Writes under `root`. `games` replaces every experiment's own number, for a quick trial."""

    def __init__(self, root: Path, *, games: int | None = None, threads: int | None = None) -> None:
        self.root = root
        self.games = games
        self.threads = threads
        self.doubts: list[str] = []

    def path(self, name: str) -> Path:
        folder = self.root / "results" / "studies"
        folder.mkdir(parents=True, exist_ok=True)
        return folder / name

    def run(self, source: Source) -> Results:
        with warnings.catch_warnings():
            # The best threshold is often 31, which is the end of the range and the highest that there is.
            warnings.filterwarnings("ignore", "The best .* of the range")
            return experiment(source, games=self.games, threads=self.threads)

    def play(self, name: str, *, frame: str = "ranking") -> Results:
        """Plays `studies/NAME.toml`, and saves one frame of the results as NAME.csv."""
        print(f"Playing {name}.toml", file=sys.stderr, flush=True)
        results = self.run(STUDY_FILES / f"{name}.toml")
        rows = getattr(results, frame)
        if callable(rows):
            rows = rows()
        self.save(name, rows.drop(columns=["name"], errors="ignore"))
        return results

    def save(self, name: str, rows: pd.DataFrame) -> None:
        write_file(self.path(f"{name}.csv"), rows.round(5).to_csv(index=False, lineterminator="\n"))

    @contextmanager
    def picture(self, name: str, size: tuple[float, float]) -> Iterator[Figure]:
        with style.page_look():
            figure = Figure(size, layout="constrained")
            yield figure
            with replacing(self.path(f"{name}.png")) as path:
                figure.savefig(path, format="png", dpi=110, metadata={"Software": None})

    def expect(self, claim: str, holds: object) -> None:
        """Ties a sentence of a template to the figures, so that prose cannot go stale unnoticed."""
        if not holds and claim not in self.doubts:
            self.doubts.append(claim)

    def write(self, section: str, **context: Any) -> str:
        return _TEMPLATES.get_template(f"{section}.md").render(context)
