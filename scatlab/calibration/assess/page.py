"""The calibration report: how strong a Hint is, how far its numbers can be trusted, and how it plays."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import TYPE_CHECKING, Any

import pandas as pd

from scatlab.calibration.assess import plots
from scatlab.calibration.assess.reliability import GOOD_KNOCK, HIGH_KNOCK, LEEWAY, ORDINARY
from scatlab.calibration.matches import field_text
from scatlab.hint.net.model import Model
from scatlab.pages.content import SIZE, Chart, Page, Section, TextTable, with_interval
from scatlab.stats import Estimate, written

if TYPE_CHECKING:
    from scatlab.calibration.assess.assessment import Assessment

_CURVE_CAVEAT = "Each calibration measures it on deals of its own, so a jump between two of them may be luck."
_SQUARE = (2.9, 2.6)
_TALL = (2.7, 3.3)


def _matches(frame: pd.DataFrame, caption: str, folded: bool = False) -> TextTable:
    rows = [
        {
            "Agent": row["agent"],
            "Against": field_text(row["field"].split(", "), row["players"]),
            **({"Aims at": f"{row['stated']:.0%}"} if "stated" in row else {"Par": f"{row['par']:.1%}"}),
            **with_interval("Win rate", Estimate.in_row(row, "win_rate"), ".1%"),
            "Games": f"{row['games']:,}",
        }
        for row in frame.to_dict("records")
    ]
    return TextTable(caption, rows, words=["Against"], folded=folded)


def main_matches(assessment: "Assessment") -> TextTable:
    return _matches(assessment.headline, "The main matches")


def _band(row: Mapping[Any, Any]) -> str:
    if "lives" in row:
        return f"lives {row['lives']:.0f} to {row['their_lives']:.0f}"
    band = f"{100 * row['from']:g}% to {100 * row['to']:g}%"
    return f"{band}, {row['players']:.0f} players" if "players" in row else band


def _band_cells(row: Mapping[Any, Any]) -> dict[str, str]:
    return {
        "Band": _band(row),
        "Positions": f"{row['positions']:,.0f}",
        "It said": f"{row['said']:.1%}",
        **with_interval("What happened", Estimate.in_row(row, "found"), ".1%"),
    }


def figures_checked(assessment: "Assessment") -> dict[str, pd.DataFrame]:
    return {
        "The chance of winning": assessment.chances,
        "The cost of a worse move": assessment.gaps,
        "The risk of a move": assessment.risks,
        "The safety of a knock": assessment.knock_safety,
        f"A heads-up knock on {HIGH_KNOCK} or more": assessment.high_knocks,
    }


def worst_band(bands: pd.DataFrame) -> dict[Any, Any] | None:
    """Of those that are well filled, the one in which the Hint missed by most."""
    filled = bands[bands["positions"] >= plots.WELL_FILLED].to_dict("records")
    return max(filled, key=lambda row: abs(row["said"] - row["found"]), default=None)


def worst_misses(assessment: "Assessment") -> TextTable:
    worst = {name: worst_band(bands) for name, bands in figures_checked(assessment).items()}
    rows = [{"Figure": name, **_band_cells(row)} for name, row in worst.items() if row]
    knocks, outside = assessment.knock_agreement.iloc[0]
    caption = (
        f"Where each figure missed by most. Of {knocks:,} heads-up knocks on {GOOD_KNOCK} or more, {outside:,} were "
        f"valued more than {100 * LEEWAY:g} points outside what their own risk allows"
    )
    return TextTable(caption, rows, words=["Band"])


def _mistakes_section(mistakes: pd.DataFrame) -> Section:
    headings = {
        "players": "Players",
        "positions": "Positions",
        "sure_discards": "Sure best discards",
        "refused": "Refused",
        "made_hands": "Made hands",
        "broken_for_nothing": "Breaking up priced at nothing",
    }
    rows = [{heading: f"{row[name]:,}" for name, heading in headings.items()} for row in mistakes.to_dict("records")]
    return Section(
        "Does it make plain mistakes?",
        tables=[TextTable("Two plain mistakes", rows)],
        note="The Hint advises on every move in games of `card`, `tips` and `threshold`. A sure best discard raises "
        "the score on a last turn as high as any draw could. A made hand has 25 or more, and a throw breaks it up if "
        "it gives up more than four points.",
    )


def _sections(assessment: "Assessment") -> Iterator[Section]:
    def chart(plot: Callable[..., Any], title: str, size: tuple[float, float] = SIZE, **options: Any) -> Chart:
        alt = f"{title}. {plot.__doc__}"
        return Chart(partial(plot, assessment, **options), alt=alt, title=title, size=size)

    yield Section(
        "Strength",
        [
            chart(plots.learning_curve, "The learning curve"),
            chart(plots.field_strength, "Against each built-in agent", (2.8, 2.4)),
        ],
        [
            main_matches(assessment),
            _matches(assessment.levels, "The levels"),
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
            chart(plots.risk_reliability, "The risk of a move", _SQUARE),
            chart(plots.knock_reliability, "The safety of a knock", _SQUARE),
        ],
        [
            worst_misses(assessment),
            *(
                TextTable(name, list(map(_band_cells, bands.to_dict("records"))), folded=True)
                for name, bands in figures_checked(assessment).items()
            ),
        ],
        "If the Hint says 30% and that then happens 30% of the time, the dot lies on the dashed line. Every legal move "
        "is played to the end of the hand. Half of the tables seat Hints or its strategy card, and the rest seat "
        f"{', '.join(ORDINARY)}. Its chances of winning are checked in whole games among Hints. If it was trained for "
        "the field that it is measured against, that field takes the place of them all. A dot needs at least "
        f"{plots.WELL_FILLED} positions.",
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
            "Share of turns": written(row["share_of_turns"], ".1%"),
            **with_interval("Points gained", Estimate.in_row(row, "gain").points, "+.1f"),
        }
        for row in assessment.departures.to_dict("records")
    ]
    yield Section(
        "Where it departs from the Tips",
        [chart(plots.departures, "What each departure gains", (3.6, 3.2))],
        [TextTable("The departures", rows)],
        "Four players follow the usual Tips for the game, as the agent `tips` does. Then one of them adopts a single "
        "habit of the Hint's, such as knocking where the Tips play on, and the same deals are played again.",
    )
    yield Section(
        "What its inputs are worth",
        [chart(plots.input_worths, "Each group of inputs", (3.6, 3.0))],
        note="The Hint plays three copies of its strategy card, with one group of its inputs frozen at their average. "
        "A network that was trained without the group would lose less than this.",
    )


def _facts(assessment: "Assessment", model: Model, rivals: Mapping[str, Model]) -> Iterator[tuple[str, str]]:
    yield "Seed", str(assessment.seed)
    yield "Rules", str(model.rules)
    for run in model.history:
        yield "Calibrated by", f"{run['command']} ({run['positions']:,} positions)"
    for name, rival in rivals.items():
        for run in rival.history[-1:]:
            yield name, f"{run['command']} ({run['positions']:,} positions)"


def _figures(assessment: "Assessment") -> dict[str, str]:
    four, two = assessment.headline["win_rate"].head(2)
    figures = {"four players": f"{four:.1%}", "heads-up": f"{two:.1%}"}
    for rate in assessment.headline.loc[assessment.headline["agent"] == "card", "win_rate"]:
        figures["its strategy card"] = f"{rate:.1%}"
    if worst := worst_band(assessment.chances):
        figures["its chances are off by at most"] = f"{100 * abs(worst['said'] - worst['found']):.1f} points"
    return figures


def finding(assessment: "Assessment") -> str:
    four = assessment.headline.to_dict("records")[0]
    fields = assessment.fields
    rate = Estimate.in_row(four, "win_rate").in_words(".1%", f"of games against three {four['field']}", "par is 25%")
    above_par = f"{(fields['low'] > fields['par']).sum()} of {len(fields)} matches"
    strength = f"The model wins {rate}. It is surely above par in {above_par} against the built-in agents."
    return f"{assessment.comparison} {strength}" if assessment.comparison else strength


def page(assessment: "Assessment", model: Model, rivals: Mapping[str, Model]) -> Page:
    return Page(
        name=assessment.name,
        kind="calibration report",
        figures=_figures(assessment),
        sections=list(_sections(assessment)),
        command=assessment.command,
        facts=list(_facts(assessment, model, rivals)),
    )
