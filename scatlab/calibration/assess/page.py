"""The calibration report: how strong a Hint is, how far its numbers can be trusted, and how it plays."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd
from markupsafe import Markup

from scatlab.calibration.assess import plots
from scatlab.calibration.assess.measurements import Measurements
from scatlab.calibration.matches import field_text
from scatlab.files import write_file
from scatlab.hint.net.model import Model
from scatlab.pages import html
from scatlab.pages.html import Section

_CURVE_CAVEAT = "Each calibration measures it on deals of its own, so a jump between two of them may be luck."
_SQUARE = (2.9, 2.6)
_TALL = (2.7, 3.3)


def _interval(row: Mapping[Any, Any], spec: str = ".1f") -> str:
    return f"{100 * row['low']:{spec}} to {100 * row['high']:{spec}}".replace("-", "−")


def _matches(frame: pd.DataFrame, caption: str, **options: Any) -> Markup:
    rows = [
        {
            "Agent": row["agent"],
            "Against": field_text(row["field"].split(", "), row["players"]),
            **({"Aims at": row["stated"]} if "stated" in row else {"Par": row["par"]}),
            "Win rate": row["win_rate"],
            "95% interval": _interval(row),
            "Games": row["games"],
        }
        for row in frame.to_dict("records")
    ]
    formats = {"Par": ".1%", "Aims at": ".0%", "Win rate": ".1%", "Games": ","}
    return html.table(rows, caption=caption, formats=formats, text_columns=("Agent", "Against"), **options)


def _bins(frame: pd.DataFrame, caption: str) -> Iterator[Markup]:
    rows = [
        {
            "The Hint's figure": f"{100 * row['from']:g}% to {100 * row['to']:g}%",
            "Positions": row["positions"],
            "It said, on average": row["said"],
            "What happened": row["found"],
            "95% interval": _interval(row, ".2f"),
        }
        for row in frame.to_dict("records")
    ]
    if rows:
        formats = {"Positions": ",", "It said, on average": ".2%", "What happened": ".2%"}
        yield html.table(rows, caption=caption, formats=formats, folded=True)


def _worst_miss(bins: pd.DataFrame) -> str:
    filled = bins[bins["positions"] >= plots.WELL_FILLED]
    return "–" if filled.empty else f"{100 * (filled['said'] - filled['found']).abs().max():.1f} points"


def _mistakes_section(mistakes: pd.DataFrame) -> Section:
    headings = {
        "players": "Players",
        "positions": "Positions",
        "sure_discards": "Sure best discards",
        "refused": "Refused",
        "made_hands": "Made hands",
        "broken_for_nothing": "Breaking up priced at nothing",
    }
    formats = dict.fromkeys(headings.values(), ",")
    return Section(
        "Does it make plain mistakes?",
        tables=[html.table(mistakes.rename(columns=headings), caption="Two plain mistakes", formats=formats)],
        note="The Hint advises on every move in games of `card`, `tips` and `threshold`. A sure best discard raises "
        "the score on a last turn as high as any draw could. A made hand has 25 or more, and a throw breaks it up if "
        "it gives up more than four points.",
    )


def _sections(assessment: Measurements) -> Iterator[Section]:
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
            _matches(assessment.headline, "The main matches"),
            *([] if assessment.levels.empty else [_matches(assessment.levels, "The levels")]),
            _matches(assessment.fields, "Every field and size of table", folded=True),
        ],
        "These are whole games, on deals that it was not trained on and in every order of seats."
        + "".join(
            f" The learning curve is against {against}. {_CURVE_CAVEAT}"
            for against in assessment.curve["against"].tail(1)
        ),
    )
    yield Section(
        "Can its numbers be trusted?",
        [
            chart(plots.reliability, "Chances of winning", _SQUARE),
            chart(plots.move_costs, "The cost of a worse move", _SQUARE),
            chart(plots.knock_reliability, "The safety of a knock", _SQUARE),
        ],
        [
            *_bins(assessment.chances, "Chances of winning, in ten bands"),
            *_bins(assessment.gaps, "The cost of a worse move"),
            *_bins(assessment.knock_safety, "The safety of a knock, in ten bands"),
        ],
        "The Hint plays itself at all sizes of table. If it says 30% and then wins 30% of those games, the dot lies on "
        "the dashed line. The cost of a move is checked by a rollout, which plays both moves to the end of the hand "
        f"with the same hidden cards. A dot needs at least {plots.WELL_FILLED} positions.",
    )
    yield _mistakes_section(assessment.mistakes)
    sizes = [size for size in (2, 3, 4, 6, 9) if (assessment.knocks["players"] == size).any()]
    yield Section(
        "When it knocks",
        [chart(plots.knock_chart, f"{size} players still in", _TALL, players=size) for size in sizes],
        note="The Hint plays itself. Where a square is neither 0 nor 100, the choice depends on its cards, the lives, "
        f"and what the others took and threw. A square that came up fewer than {plots.FEWEST_CHANCES} times is blank.",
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
        "Four players follow the usual Tips for the game, as the agent `tips` does. Then one of them adopts a single "
        "habit of the Hint's, such as knocking where the Tips play on, and the same deals are played again.",
    )
    yield Section(
        "What its inputs are worth",
        [chart(plots.input_worths, "Each group of inputs", (3.6, 3.0))],
        note="The Hint plays three copies of its strategy card, with one group of its inputs frozen at their average. "
        "A network that was trained without the group would lose less than this.",
    )


def _facts(assessment: Measurements, model: Model, rivals: Mapping[str, Model]) -> Iterator[tuple[str, str]]:
    yield "Seed", str(assessment.seed)
    yield "Rules", str(model.rules)
    for run in model.history:
        yield "Calibrated by", f"{run['command']} ({run['positions']:,} positions)"
    for name, rival in rivals.items():
        for run in rival.history[-1:]:
            yield name, f"{run['command']} ({run['positions']:,} positions)"


def _figures(assessment: Measurements) -> dict[str, str]:
    four, two = assessment.headline["win_rate"].head(2)
    figures = {"four players": f"{four:.1%}", "heads-up": f"{two:.1%}"}
    for rate in assessment.headline.loc[assessment.headline["agent"] == "card", "win_rate"]:
        figures["its strategy card"] = f"{rate:.1%}"
    figures["its chances are off by at most"] = _worst_miss(assessment.chances)
    return figures


def write_calibration_page(
    assessment: Measurements, model: Model, rivals: Mapping[str, Model], comparison: str | None, path: Path
) -> None:
    four = assessment.headline.to_dict("records")[0]
    fields = assessment.fields
    finding = (
        f"The model wins {four['win_rate']:.1%} of games against three {four['field']} "
        f"(95% interval {_interval(four)}), where par is 25%. It is surely above par in "
        f"{(fields['low'] > fields['par']).sum()} of {len(fields)} matches against the built-in agents."
    )
    page = html.render(
        "results.html",
        name=assessment.name,
        kind="calibration report",
        finding=f"{comparison} {finding}" if comparison else finding,
        warnings=[],
        figures=_figures(assessment),
        sections=list(_sections(assessment)),
        command=assessment.command,
        facts=list(_facts(assessment, model, rivals)),
    )
    write_file(path, page.encode(errors="replace"))
