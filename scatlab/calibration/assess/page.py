"""The calibration report: how strong a Hint is, how honest, and how it plays."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd
from markupsafe import Markup

from scatlab.calibration.assess import plots
from scatlab.files import write_file
from scatlab.report import html
from scatlab.report.html import Section

if TYPE_CHECKING:
    from scatlab.calibration.assess.assessment import Assessment
    from scatlab.hint.net.model import Model

_SQUARE = (2.9, 2.6)
_TALL = (2.7, 3.3)


def _interval(row: Mapping[Any, Any], spec: str = ".1f") -> str:
    return f"{100 * row['low']:{spec}} to {100 * row['high']:{spec}}".replace("-", "−")


def _matches(frame: pd.DataFrame, caption: str, **options: Any) -> Markup:
    rows = [
        {
            "Agent": row["agent"],
            "Against": f"{row['players'] - 1} × {row['field']}",
            **({"Made for": row["stated"]} if "stated" in row else {"Par": row["par"]}),
            "Win rate": row["win_rate"],
            "95% interval": _interval(row),
            "Games": row["games"],
        }
        for row in frame.to_dict("records")
    ]
    formats = {"Par": ".1%", "Made for": ".0%", "Win rate": ".1%", "Games": ","}
    return html.table(rows, caption=caption, formats=formats, text_columns=("Agent", "Against"), **options)


def _bins(frame: pd.DataFrame, caption: str) -> Iterator[Markup]:
    rows = [
        {
            "Bin": f"{100 * row['from']:g}% to {100 * row['to']:g}%",
            "Positions": row["positions"],
            "The Hint said": row["said"],
            "Found": row["found"],
            "95% interval": _interval(row, ".2f"),
        }
        for row in frame.to_dict("records")
    ]
    if rows:
        formats = {"Positions": ",", "The Hint said": ".2%", "Found": ".2%"}
        yield html.table(rows, caption=caption, formats=formats, folded=True)


def _worst_miss(bins: pd.DataFrame) -> str:
    filled = bins[bins["positions"] >= plots.WELL_FILLED]
    return "–" if filled.empty else f"{100 * (filled['said'] - filled['found']).abs().max():.1f} points"


def _sections(assessment: "Assessment") -> Iterator[Section]:
    def chart(plot: Callable[..., Any], title: str, size: tuple[float, float] = html.SIZE, **options: Any) -> Markup:
        alt = f"{title}. {plot.__doc__}"
        return html.chart(partial(plot, assessment, **options), alt=alt, title=title, size=size)

    yield Section(
        "Strength",
        [
            chart(plots.learning_curve, "The learning curve"),
            chart(plots.field_strength, "Against each built-in agent", (2.8, 2.4)),
        ],
        [
            _matches(assessment.headline, "The main tests"),
            _matches(assessment.levels, "The levels"),
            _matches(assessment.fields, "Every field and size of table", folded=True),
        ],
        "Whole games on fresh deals, in every order of seats. The learning curve is against three threshold:knock=25.",
    )
    yield Section(
        "Can its numbers be trusted?",
        [
            chart(plots.reliability, "Chances of winning", _SQUARE),
            chart(plots.move_costs, "Gaps between moves", _SQUARE),
            chart(plots.knock_reliability, "The safety of a knock", _SQUARE),
        ],
        [
            *_bins(assessment.chances, "Chances of winning, by decile"),
            *_bins(assessment.gaps, "Gaps between moves"),
            *_bins(assessment.knock_safety, "The safety of a knock, by decile"),
        ],
        "In self-play, at all sizes of table together; honest numbers lie on the dashed line. A rollout plays each "
        "move to the end of the hand with the same hidden cards, and values the lives that are left. "
        f"Bins with fewer than {plots.WELL_FILLED} positions are not drawn.",
    )
    sizes = [size for size in (2, 3, 4, 6, 9) if (assessment.knocks["players"] == size).any()]
    yield Section(
        "When it knocks",
        [chart(plots.knock_chart, f"{size} players still in", _TALL, players=size) for size in sizes],
        note="In self-play. Within a square it goes by its cards, the lives and what the others took and threw. "
        f"Squares met fewer than {plots.FEWEST_CHANCES} times are blank.",
    )
    rows = [
        {
            "Departure": row["departure"],
            "Share of turns": row["share_of_turns"],
            "Points gained": 100 * row["gain"],
            "95% interval": _interval(row),
        }
        for row in assessment.departures.to_dict("records")
    ]
    yield Section(
        "Where it departs from the Tips",
        [chart(plots.departures, "What each departure gains", (3.6, 3.2))],
        [html.table(rows, caption="The departures", formats={"Share of turns": ".1%", "Points gained": "+.1f"})],
        "Four players follow the Tips. One of them makes the Hint's move wherever the two differ in one way, on the "
        "same deals.",
    )
    yield Section(
        "What its inputs are worth",
        [chart(plots.input_worths, "Each group of inputs", (3.6, 3.0))],
        note="Against three of its strategy card, with one group of inputs held at its mean. The network is not "
        "trained again, so one trained without the group would lose less.",
    )


def _facts(assessment: "Assessment", model: "Model", rivals: Mapping[str, "Model"]) -> Iterator[tuple[str, str]]:
    yield "Seed", str(assessment.seed)
    yield "Rules", str(model.rules)
    for run in model.history:
        yield "Calibrated by", f"{run['command']} ({run['positions']:,} positions)"
    for name, rival in rivals.items():
        for run in rival.history[-1:]:
            yield name, f"{run['command']} ({run['positions']:,} positions)"


def write_calibration_page(assessment: "Assessment", model: "Model", rivals: Mapping[str, "Model"], path: Path) -> None:
    (four, two, card, *_) = assessment.headline.to_dict("records")
    fields = assessment.fields
    finding = (
        f"It wins {four['win_rate']:.1%} of games against three {four['field']} (95% interval {_interval(four)}), "
        f"where par is 25%. It is surely above par in {(fields['low'] > fields['par']).sum()} of {len(fields)} "
        "tests against the built-in agents."
    )
    page = html.render(
        "results.html",
        name=assessment.name,
        kind="calibration report",
        finding=finding,
        warnings=[],
        figures={
            "four players": f"{four['win_rate']:.1%}",
            "heads-up": f"{two['win_rate']:.1%}",
            "its strategy card": f"{card['win_rate']:.1%}",
            "worst decile is off by": _worst_miss(assessment.chances),
        },
        sections=list(_sections(assessment)),
        command=assessment.command,
        facts=list(_facts(assessment, model, rivals)),
    )
    write_file(path, page.encode(errors="replace"))
