"""The finding of a run or an experiment in one sentence, which claims no more than the games show."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from scatlab.lab.play.cells import Cell, Counts
from scatlab.lab.report.selection import leaders, seat_labels, tied_cells, varying_values
from scatlab.lab.spec.value_lists import Value, describe
from scatlab.lab.stats.differences import Contest
from scatlab.lab.stats.league import League, leagues
from scatlab.lab.stats.measures import WIN_RATE, Measure, may_be_alike
from scatlab.pages.content import listed
from scatlab.stats import Estimate

if TYPE_CHECKING:
    from scatlab.lab.results import Results


class _Winner(NamedTuple):
    """The best under one of several conditions."""

    conditions: str
    name: str
    tied: list[str]  # those that cannot be told from it


def bracketed(swept: Mapping[str, Value]) -> str:
    """Swept values that stay together in a sentence."""
    return f"({describe(swept)})" if len(swept) > 1 else describe(swept)


def _rate(counts: Counts, position: int = 0, measured: str = "") -> str:
    rate = counts.win_rate(position)
    spec = ".1%" if rate.high - rate.low >= 0.002 else ".2%"
    return rate.in_words(spec, f"of games{measured}", f"par is {100 / len(counts.totals.wins):.3g}%")


def _table(cell: Cell) -> str:
    labels = seat_labels(cell)
    best, *tied = leaders(cell)
    rates = cell.counts.totals.wins / cell.counts.games
    if len(tied) == cell.seats - 1:
        return (
            f"No agent is clearly ahead after {cell.counts.games:,} games: win rates run from {rates.min():.1%} to "
            f"{rates.max():.1%}, where par is {100 / cell.seats:.3g}%."
        )
    if tied:
        rivals = listed([f"{labels[position]} ({rates[position]:.1%})" for position in tied])
        return f"{labels[best]} wins {_rate(cell.counts, best)}, but it is not clearly ahead of {rivals}."
    second = int(np.argsort(-rates, kind="stable")[1])
    lead = 100 * (rates[best] - rates[second])
    digits = 1 if lead >= 0.1 else 2
    return (
        f"{labels[best]} is the strongest: it wins {_rate(cell.counts, best)}, "
        f"{lead:.{digits}f} points ahead of {labels[second]}."
    )


def _league(league: League) -> str:
    estimates, best, tied = league.ratings
    rated = Estimate(*estimates[best]).in_words("+.0f")
    if tied:
        rivals = listed([league.agents[agent] for agent in league.ranked if agent in tied])
        return f"{league.agents[best]} has the highest rating, {rated}, but it is not clearly ahead of {rivals}."
    second = league.ranked[1]
    return (
        f"{league.agents[best]} is the strongest of {len(league.agents)} agents: it is rated {rated}, "
        f"ahead of {league.agents[second]} at {estimates[second, 0]:+z.0f}."
    )


def _under_several_conditions(kind: str, winners: Sequence[_Winner]) -> str:
    first = winners[0]
    close_calls = sum(bool(winner.tied) for winner in winners)
    doubt = ""
    if close_calls == len(winners):
        doubt = ", though each of the leads could be chance"
    elif close_calls:
        doubt = f", though under {close_calls} of the {len(winners)} conditions the lead could be chance"
    others = [winner for winner in winners if winner.name != first.name]
    if not others:
        return f"{first.name} comes out as the best {kind} under every condition{doubt}."

    contrast = f"{first.name} leads at {first.conditions} and {others[-1].name} at {others[-1].conditions}"
    never_beaten = [
        name for name in (first.name, *first.tied) if all(name in (winner.name, *winner.tied) for winner in winners)
    ]
    if never_beaten:
        safest = max(never_beaten, key=[winner.name for winner in winners].count)
        return f"{contrast}. If one {kind} must serve throughout, choose {safest}: it is nowhere clearly beaten."
    return f"No one {kind} is best throughout: {contrast}{doubt}."


def _round_robin(results: Results) -> str:
    found = leagues(results.cells)
    if len(found) == 1:
        return _league(found[0])
    winners = []
    for league in found:
        tied = [league.agents[agent] for agent in league.ratings.tied]
        winners.append(_Winner(bracketed(league.conditions), league.agents[league.ratings.best], tied))
    return _under_several_conditions("agent", winners)


def _against(results: Results) -> str:
    field = {label for cell in results.cells for label in cell.labels[1:]}
    return f"Against {field.pop()}, " if len(field) == 1 else ""


def _contest(results: Results, contest: Contest) -> str:
    cell = results.cells[contest.best]
    if len(contest.cells) == 1:
        return f"{_against(results)}{cell.labels[0]} wins {_rate(cell.counts)}."
    varying = varying_values([results.cells[number] for number in contest.cells])

    def name_of(number: int) -> str:
        return bracketed({name: results.cells[number].swept[name] for name in varying})

    best = name_of(contest.best)
    tied = [name_of(number) for number in tied_cells(results, contest)]
    recheck = results.rechecks.get(contest.best)
    rate = _rate(recheck, measured=" on new deals") if recheck and recheck.games else _rate(cell.counts)
    if len(tied) == len(contest.cells) - 1:
        return f"None of the {len(contest.cells):,} cells is clearly best: the highest, {best}, wins {rate}."
    rivals = f", but it is not clearly ahead of {listed(tied)}" if tied else ", clearly ahead of the rest"
    if results.choices:
        return f"{_against(results)}{best} does best: it wins {rate}{rivals}."
    how = "is furthest above par" if "players" in varying else "does best"
    return f"{_against(results)}{cell.labels[0]} {how} at {best}: it wins {rate}{rivals}."


def _spread(results: Results, measure: Measure) -> str:
    """How far a figure other than the win rate varies among the cells."""
    cells = [cell for cell in results.cells if cell.counts.games]
    varying = varying_values(cells)
    found = {bracketed({name: cell.swept[name] for name in varying}): measure.of(cell) for cell in cells}
    lowest = min(found, key=found.__getitem__)
    highest = max(found, key=found.__getitem__)
    low, high = (found[name].in_words(measure.spec) for name in (lowest, highest))
    if not varying:
        return f"{measure.heading}: {low}."
    if found[lowest].value == found[highest].value:
        return f"{measure.heading}: {low} in every cell."
    sentence = f"{measure.heading}: from {low} at {lowest} to {high} at {highest}."
    return f"{sentence} That difference could be chance." if may_be_alike(list(found.values())) else sentence


def _sweep(results: Results) -> str:
    equals = "Every seat plays alike, so win rates differ from par only by chance. " if results.among_equals else ""
    if results.measure() is WIN_RATE:
        return equals.strip() or _best_win_rate(results)
    return f"{_spread(results, results.measure())} {equals}".strip()


def _best_win_rate(results: Results) -> str:
    contests = results.contests
    if len(contests) == 1:
        return _contest(results, contests[0])
    if all(len(contest.cells) == 1 for contest in contests):
        top = max((results.cells[contest.best] for contest in contests), key=lambda cell: cell.above_par)
        return f"{top.labels[0]} came furthest above par at {bracketed(top.swept)}, winning {_rate(top.counts)}."

    def choice_of(number: int) -> str:
        return bracketed({name: results.cells[number].swept[name] for name in results.choices})

    winners = [
        _Winner(bracketed(contest.conditions), choice_of(contest.best), [choice_of(number) for number in contest.tied])
        for contest in contests
    ]
    return _under_several_conditions("agent" if results.choices == ("subject",) else "choice", winners)


def finding(results: Results) -> str:
    if not results.games_played:
        return "No games have finished yet."
    if results.kind == "table":
        sentence = _table(results.cells[0])
    elif results.kind == "round robin":
        sentence = _round_robin(results)
    else:
        sentence = _sweep(results)
    return sentence if results.complete else f"Play is unfinished, so this may change. {sentence}"
