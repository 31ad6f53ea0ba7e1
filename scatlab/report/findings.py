"""The finding of a run or an experiment in one sentence, claiming no more than the games show."""

from collections.abc import Mapping, Sequence

import numpy as np

from scatlab.lab.play.cells import Cell, Counts
from scatlab.lab.spec.swept import Value, describe
from scatlab.lab.stats.differences import Contest
from scatlab.lab.stats.intervals import pairwise_z, wilson
from scatlab.lab.stats.league import League, leagues
from scatlab.lab.stats.raw_results import RawResults
from scatlab.report import selection
from scatlab.report.selection import levels, seat_labels


def leaders(cell: Cell) -> list[int]:
    """The position that won most at a table, then those that cannot be told from it."""
    wins = cell.counts.totals.wins
    z = pairwise_z(cell.seats)
    near = wins.max() - wins <= 1 + z * np.sqrt(wins.max() + wins)
    return [int(position) for position in np.argsort(-wins, kind="stable") if near[position]]


def listed(names: Sequence[str], most: int = 3) -> str:
    if len(names) > most:
        names = [*names[: most - 1], f"{len(names) - most + 1:,} others"]
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def bracketed(swept: Mapping[str, Value]) -> str:
    """Swept values that stay together in a sentence."""
    return f"({describe(swept)})" if len(swept) > 1 else describe(swept)


def _rate(counts: Counts, position: int = 0, measured: str = "") -> str:
    wins = counts.totals.wins[position]
    low, high = wilson(wins, counts.games)
    digits = 1 if high - low >= 0.002 else 2
    interval = f"95% interval {low:.{digits}%} to {high:.{digits}%}"
    return f"{wins / counts.games:.{digits}%} of games{measured} ({interval}; par {100 / len(counts.totals.wins):.3g}%)"


def _table(cell: Cell) -> str:
    labels = seat_labels(cell)
    (best, *tied) = leaders(cell)
    rates = cell.counts.totals.wins / cell.counts.games
    if len(tied) == cell.seats - 1:
        return (
            f"No agent is clearly ahead after {cell.counts.games:,} games: win rates run from {rates.min():.1%} to "
            f"{rates.max():.1%}, where par is {100 / cell.seats:.3g}%."
        )
    if tied:
        rivals = listed([f"{labels[position]} ({rates[position]:.1%})" for position in tied])
        return f"{labels[best]} wins {_rate(cell.counts, best)}, but cannot be told from {rivals}."
    second = int(np.argsort(-rates, kind="stable")[1])
    lead = 100 * (rates[best] - rates[second])
    ahead = f"{lead:.{1 if lead >= 0.1 else 2}f} points ahead of {labels[second]}"
    return f"{labels[best]} is the strongest: it wins {_rate(cell.counts, best)}, {ahead}."


def _league(league: League) -> str:
    (estimates, best, tied) = league.ratings
    second = league.ranked[1]
    rated = "{:+z.0f} (95% interval {:+z.0f} to {:+z.0f})".format(*estimates[best])
    if tied:
        rivals = listed([league.agents[agent] for agent in league.ranked if agent in tied])
        return f"{league.agents[best]} has the highest rating, {rated}, but cannot be told from {rivals}."
    return (
        f"{league.agents[best]} is the strongest of {len(league.agents)} agents: it is rated {rated}, "
        f"ahead of {league.agents[second]} at {estimates[second, 0]:+z.0f}."
    )


def _varied(kind: str, conditions: Sequence[str], bests: Sequence[str], tied: Sequence[Sequence[str]]) -> str:
    """Of several contests, each with its conditions, its best, and those that cannot be told from the best."""
    count = len(bests)
    close = sum(map(bool, tied))
    doubt = f", though under {close} of the {count} conditions a rival cannot be told from the best" if close else ""
    if len(set(bests)) == 1:
        return f"{bests[0]} comes out as the best {kind} under every condition{doubt}."
    other = max(place for place in range(count) if bests[place] != bests[0])
    contrast = f"{bests[0]} leads at {conditions[0]} and {bests[other]} at {conditions[other]}"
    always = [
        name
        for name in (bests[0], *tied[0])
        if all(name in (best, *rivals) for best, rivals in zip(bests, tied, strict=True))
    ]
    if always:
        return (
            f"{contrast}, but {max(always, key=bests.count)} is not clearly beaten under any of the {count} conditions."
        )
    return f"No one {kind} is best throughout: {contrast}{doubt}."


def _round_robin(results: RawResults) -> str:
    found = leagues(results.cells)
    if len(found) == 1:
        return _league(found[0])
    bests = [league.agents[league.ratings.best] for league in found]
    tied = [[league.agents[agent] for agent in league.ratings.tied] for league in found]
    return _varied("agent", [bracketed(league.conditions) for league in found], bests, tied)


def _against(results: RawResults) -> str:
    field = {label for cell in results.cells for label in cell.labels[1:]}
    return f"Against {field.pop()}, " if len(field) == 1 else ""


def _contest(results: RawResults, contest: Contest) -> str:
    cell = results.cells[contest.best]
    again = results.rechecks.get(contest.best)
    if len(contest.cells) == 1:
        return f"{_against(results)}{cell.labels[0]} wins {_rate(cell.counts)}."
    varying = levels([results.cells[number] for number in contest.cells])
    best, *tied = (
        bracketed({name: results.cells[number].swept[name] for name in varying})
        for number in (contest.best, *selection.rivals(results, contest))
    )
    rate = _rate(again, measured=" on new seeds") if again and again.games else _rate(cell.counts)
    if len(tied) == len(contest.cells) - 1:
        return f"None of the {len(contest.cells):,} cells is clearly best: the highest, {best}, wins {rate}."
    rivals = f", but {listed(tied)} cannot be told from it" if tied else ", clearly ahead of the rest"
    if results.choices:
        return f"{_against(results)}{best} does best: it wins {rate}{rivals}."
    how = "furthest above par" if "players" in varying else "highest"
    return f"{_against(results)}{cell.labels[0]} is {how} at {best}: it wins {rate}{rivals}."


def _sweep(results: RawResults) -> str:
    contests = results.contests
    if len(contests) == 1:
        return _contest(results, contests[0])

    def choice(number: int) -> str:
        return bracketed({name: results.cells[number].swept[name] for name in results.choices})

    conditions = [bracketed(contest.conditions) for contest in contests]
    if all(len(contest.cells) == 1 for contest in contests):
        top = max((results.cells[contest.best] for contest in contests), key=selection.edge)
        return f"{top.labels[0]} came furthest above par at {bracketed(top.swept)}, with {_rate(top.counts)}."
    bests = [choice(each.best) for each in contests]
    tied = [[*map(choice, each.tied)] for each in contests]
    return _varied("agent" if results.choices == ("subject",) else "choice", conditions, bests, tied)


def finding(results: RawResults) -> str:
    if not results.games_played:
        return "No games have finished yet."
    if results.kind == "table":
        sentence = _table(results.cells[0])
    else:
        sentence = _round_robin(results) if results.kind == "round robin" else _sweep(results)
    return sentence if results.complete else f"Unfinished, so provisional. {sentence}"
