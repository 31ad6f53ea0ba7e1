"""The finding, the warnings and the page of a tuning."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

from scatlab.lab.spec.value_lists import text_of
from scatlab.pages.content import Chart, Page, Section, TextTable, listed, with_interval
from scatlab.stats import Estimate
from scatlab.tuning.trials import SEARCH_STAGES, gain_of

if TYPE_CHECKING:
    from scatlab.tuning.result import Tuning

_MOST_PARAMETERS_DRAWN = 12
_STAGE_NOTES = {
    "survey": "The survey tried values from all over the ranges.",
    "climb": "A climb keeps moving towards the candidates that won most.",
    "probe": "The probe changed one parameter at a time, in case a very different value was better.",
    "playoff": "In the playoff, the better half of the candidates went on after each round, until one was left.",
}


def _against(tuning: Tuning) -> str:
    counts = Counter(tuning.field)
    return listed([label if count == 1 else f"{count} × {label}" for label, count in counts.items()], 8)


def tuning_finding(tuning: Tuning) -> str:
    rate = Estimate(tuning.win_rate, *tuning.ci95).in_words(".1%", "of games", f"par is {100 / tuning.players:.3g}%")
    wins = f"The tuned agent is {tuning.agent}. On new deals against {_against(tuning)}, it wins {rate}."
    gain = Estimate(tuning.gain, *tuning.gain_ci95).points
    if gain.low > 0:
        return f"{wins} That is {gain.in_words('.1f', f'points more than {tuning.given}')}."
    if gain.high < 0:
        loss = (-gain).in_words(".1f", f"points less than {tuning.given}")
        return f"{wins} That is {loss}, so keep the agent as it was, or tune it with wider ranges or more games."
    return f"{wins} It is not clearly better than {tuning.given}: the gain is {gain.in_words('+.1f', 'points')}."


def tuning_warnings(tuning: Tuning) -> list[str]:
    """Signs that better values than the tuned ones exist."""
    warnings = [edge.warning() for edge in tuning.edges]
    for key in tuning.parameters:
        best = max(tuning.scan(key), key=lambda trial: gain_of(trial).low)
        if gain_of(best).low > 0:
            warnings.append(
                f"After the search, {key}={text_of(best.parameters[key])} did {100 * gain_of(best).difference:.2f} "
                "points better than the tuned value. A search with more games should find better values."
            )
    return warnings


def parameter_table(tuning: Tuning) -> TextTable:
    """The parameter that matters most comes first."""
    rows = []
    for key, worst_value, loss, as_good in tuning.importances():
        tuned = tuning.parameters[key]
        rows.append(
            {
                "Parameter": key,
                "Tuned value": text_of(tuned),
                "Range": str(tuning.ranges[key]),
                "Worst value": text_of(worst_value),
                **with_interval("Points it loses", loss.points, ".1f"),
                "May be just as good": ", ".join(text_of(value) for value in as_good if value != tuned) or "none",
            }
        )
    note = "Only some values of each range were tried."
    return TextTable("The parameters", rows, words=("Range", "May be just as good"), note=note)


def _sections(tuning: Tuning) -> Iterator[Section]:
    # Imported here, since the finding and the warnings must not wait for matplotlib.
    from scatlab.lab.report.charts import size_for_rows
    from scatlab.tuning import plots

    keys = [importance.parameter for importance in tuning.importances()]
    width, height = size_for_rows(keys)
    importance = Chart(
        partial(plots.parameter_importance, tuning),
        title="The cost of a bad value",
        alt=f"The points lost at each parameter’s worst value. The most are lost by {keys[0]}.",
        caption="The lines show 95% intervals. A filled dot is a loss that is too big to be chance.",
        size=(width - 0.4, height),
    )
    scans = [
        Chart(
            partial(plots.parameter_scan, tuning, parameter=key),
            title=f"Changing only {key}",
            alt=f"The points gained or lost at other values of {key}. The table of parameters sums them up.",
            caption="The ring marks the tuned value, and the upright lines show 95% intervals.",
            size=(4.0, 1.9),
        )
        for key in keys[:_MOST_PARAMETERS_DRAWN]
    ]
    note = (
        "After the search, each parameter was moved across its range on new deals, while the others kept their tuned "
        "values. A parameter that matters little here may matter more when the others are different."
    )
    if len(keys) > _MOST_PARAMETERS_DRAWN:
        note += f" Only the {_MOST_PARAMETERS_DRAWN} that matter most have charts of their own."
    yield Section("How much each parameter matters", [importance, *scans], [parameter_table(tuning)], note)

    progress = Chart(
        partial(plots.search_progress, tuning),
        title="The candidates’ win rates",
        alt="The win rate of each candidate, in the order in which they played.",
        caption="Each mark is one candidate. The dashed line is the agent as it was given.",
        size=(4.0, 1.9),
    )
    paths = [
        Chart(
            partial(plots.values_tried, tuning, parameter=key),
            title=f"The values of {key} that were tried",
            alt=f"Each candidate’s value of {key}, in the order in which they played.",
            caption="The dashed line is the tuned value.",
            size=(4.0, 1.9),
        )
        for key in keys[:_MOST_PARAMETERS_DRAWN]
    ]
    stages = {played.stage for played in tuning.rounds}
    notes = ["A candidate is one set of values.", *(_STAGE_NOTES[stage] for stage in SEARCH_STAGES if stage in stages)]
    notes.append("The highest marks were partly lucky, so the win rate at the top of this page is from new deals.")
    yield Section("How the search went", [progress, *paths], note=" ".join(notes))


def tuning_page(tuning: Tuning) -> Page:
    given, tuned = tuning.test
    return Page(
        name=f"Tuning {tuning.given}",
        kind="tuning",
        figures={
            "win rate as given": f"{given.win_rate:.1%}",
            "win rate tuned": f"{tuned.win_rate:.1%}",
            "games in all": f"{tuning.games_played:,}",
        },
        sections=list(_sections(tuning)),
        command=tuning.command,
        facts=[
            ("Seed", str(tuning.seed)),
            ("Rules", str(tuning.rules)),
            ("Opponents", _against(tuning)),
            ("The final test", f"The agent as given and the tuned agent each played {tuned.games:,} new games."),
            ("Played by", f"scatlab {tuning.version}"),
        ],
    )
