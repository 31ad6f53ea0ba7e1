"""`scatlab.calibrate`: trains a Hint, tunes its strategy card and its levels, and keeps what is better."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from scatlab import values
from scatlab.calibration.calibrator import CARD_PAGE, REPORT_PAGE, Calibrator, Progress, set_levels_alone
from scatlab.calibration.keeping import comparison_text
from scatlab.calibration.matches import field_text
from scatlab.calibration.request import (
    Request,
    read_levels,
    read_opponents,
    read_parts,
    read_sizes,
    usual_learning_rate,
    usual_self_play,
)
from scatlab.errors import ScatlabError, keeping_notes
from scatlab.files import PathLike, expanded
from scatlab.folders import claimed_file, writing_in
from scatlab.game.rules import RulesLike, parse_rules
from scatlab.hint.net.model import Levels
from scatlab.pages.content import Block, TextTable, with_interval
from scatlab.pages.result import StudyResult
from scatlab.registry import AgentLike
from scatlab.stats import Estimate, share
from scatlab.threads import thread_count

DEFAULT_MINUTES = 10
MAX_MINUTES = 100_000


@dataclass(frozen=True, repr=False)
class Calibration(StudyResult):
    """How a calibration went. `gain` is the new network's win rate less the earlier one's, on shared fresh deals."""

    model: Path
    seed: int
    positions: int = 0
    network_replaced: bool = False
    card_replaced: bool = False
    gain: float | None = None
    gain_error: float | None = None  # one standard error
    card_page: Path | None = None
    report: Path | None = None
    comparison: str | None = None  # the gain in words, and which network the model holds
    levels: tuple[dict[str, Any], ...] = ()  # each level's target, and what it won on new deals

    def finding(self) -> str:
        if self.positions:
            return f"Trained on {self.positions:,} positions, seed {self.seed}."
        return f"Only the levels were set, seed {self.seed}. To train as well, add --minutes."

    def _details(self) -> Iterator[Block]:
        if self.comparison:
            yield self.comparison
        if self.positions:
            yield f"The strategy card {'is improved' if self.card_replaced else 'stays as it was'}."
        rows = [
            {
                "Level": row["level"],
                "Against": row["against"],
                "Aims at": f"{100 * row['target']:g}%",
                **with_interval("Win rate", Estimate(row["win_rate"], *row["ci95"]), ".1%"),
            }
            for row in self.levels
        ]
        yield TextTable("The levels, on new deals", rows, words=["Against"])
        for name, path in (("Model", self.model), ("Strategy card", self.card_page), ("Report", self.report)):
            if path:
                yield f"{name}: {path}"

    def _json(self) -> dict[str, Any]:
        return {name: str(value) if isinstance(value, Path) else value for name, value in asdict(self).items()}


def _level_rows(levels: Levels) -> tuple[dict[str, Any], ...]:
    rows = []
    for name, level in levels.by_name.items():
        if level.games:
            rows.append(
                {
                    "level": name,
                    "against": field_text(levels.field, levels.players),
                    "target": level.target,
                    "win_rate": level.wins / level.games,
                    "ci95": list(share(level.wins, level.games).ci95),
                }
            )
    return tuple(rows)


@contextmanager
def _claiming_pages(request: Request, report: bool) -> Iterator[None]:
    """A model's own pages follow it. Any other file of such a name is somebody's result, past or under way."""
    with ExitStack() as claims:
        for page in map(request.beside, (CARD_PAGE, REPORT_PAGE) if report else (CARD_PAGE,)):
            if page.is_dir() or (page.exists() and not request.out.exists()):
                raise ScatlabError(f"{page} already exists, and is in the way. Move it, or rename the model.")
            claims.enter_context(claimed_file(page, overwrite=True))
        yield


def _read_minutes(minutes: object, levels_alone: bool) -> float:
    """`levels_alone` says that levels were asked for, and nothing else calls for training."""
    if minutes is None:
        return 0 if levels_alone else DEFAULT_MINUTES
    if levels_alone and values.number(minutes, "minutes", 0, MAX_MINUTES) == 0:
        return 0
    return values.number(minutes, "minutes", 0.01, MAX_MINUTES)


def _train(request: Request, report: bool, progress: Progress) -> Calibration:
    with _claiming_pages(request, report):
        calibrator = Calibrator(request, progress)
        verdict = calibrator.finish(report)
    return Calibration(
        model=request.out,
        seed=calibrator.run["seed"],
        positions=calibrator.run["positions"],
        network_replaced=verdict.network_replaced,
        card_replaced=verdict.card_replaced,
        gain=verdict.gain,
        gain_error=verdict.gain_error,
        card_page=request.beside(CARD_PAGE),
        report=request.beside(REPORT_PAGE) if report else None,
        comparison=comparison_text(verdict, calibrator.run["field"]),
        levels=_level_rows(calibrator.stored.levels),
    )


@keeping_notes()
def calibrate(
    out: PathLike,
    *,
    rules: RulesLike = None,
    minutes: float | str | None = None,
    seed: int | str | None = None,
    field: AgentLike | Iterable[AgentLike] | None = None,
    players: int | str | Iterable[int | str] | None = None,
    levels: str | Iterable[float | str] | None = None,
    start: PathLike | None = None,
    from_scratch: bool = False,
    positions: int | str | None = None,
    self_play: float | str | None = None,
    learning_rate: float | str | None = None,
    parts: str | Iterable[str] | None = None,
    keep_card: bool = False,
    threads: int | str | None = None,
    report: bool = True,
    progress: Progress | None = None,
) -> Calibration:
    """Calibrates a Hint and a strategy card for these rules, and writes them to the model file `out`.

    Training goes on from the model in `out`, or else from `start` or the shipped one, unless `from_scratch`. It plays
    against `field`, or else against itself and a mixed pool, at tables of the sizes in `players`. It takes ten
    `minutes`, unless `positions` fixes the amount of training. After a stop or a crash, the same call goes on.

    `levels` are the percentages of games that easy, medium and hard should win against the field, like (15, 25, 35).
    If they are given without `minutes`, `positions` or `from_scratch`, only the levels are set, which takes seconds.
    """
    path = expanded(out)
    with writing_in(path.parent):
        if path.is_dir():
            raise ScatlabError(f"the model must be a file, and {path} is a folder")
    if start is not None and from_scratch:
        raise ScatlabError("give either start or from_scratch, not both")
    opponents = read_opponents(field)
    if self_play is None:
        self_play = usual_self_play(opponents)
    if learning_rate is None:
        learning_rate = usual_learning_rate(opponents, from_scratch)
    request = Request(
        out=path,
        rules=parse_rules(rules),
        field=opponents,
        sizes=read_sizes(players),
        minutes=_read_minutes(minutes, levels is not None and positions is None and not from_scratch),
        positions=None if positions is None else values.whole(positions, "positions", 1, 10**12),
        start=None if start is None else expanded(start),
        from_scratch=from_scratch,
        self_play=values.number(self_play, "self_play", 0, 1),
        learning_rate=values.number(learning_rate, "learning_rate", 0.000001, 0.01),
        parts=read_parts(parts, from_scratch),
        keep_card=keep_card,
        levels=None if levels is None else read_levels(levels),
        threads=thread_count(threads),
        seed=None if seed is None else values.read_seed(seed),
    )
    progress = progress or (lambda share, doing: None)
    with claimed_file(path, overwrite=True):
        if request.levels and not request.minutes:
            progress(0, "Setting the levels")
            model = set_levels_alone(request, request.levels)
            return Calibration(path, model.history[-1]["seed"], levels=_level_rows(model.levels))
        return _train(request, report, progress)
