"""One player's habits and mistakes as tidy rows, from their choices by question.

Choices in one hand are not independent, so every interval takes the hand as the sample.
"""

import math
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any

import numpy as np

from scatlab import stats
from scatlab.engine.layout import KNOCK, PAT, STOCK, TAKE, Array
from scatlab.profiles.layout import DRAWING, KNOCKING, QUESTION_BOUNDS, SCALE, THROWING, TRAIT_PLACES, USUAL_KNOCK

Row = dict[str, Any]
EVERYONE = "(everyone)"  # the name of the rows about the whole crowd

# Each habit is a trait that an answer has or lacks.
HABITS = {
    "Knocks when allowed to": (KNOCKING, "knocks"),
    "Takes the top discard": (DRAWING, "takes"),
    "Throws the card just drawn": (THROWING, "throw_card_drawn"),
    "Keeps the best score": (THROWING, "throw_for_best_score"),
    "Throws a high card that the next player wants": (THROWING, "throw_wanted_high_card"),
}
_TOO_SOON = "Knocked too soon"
_MISSED = "Missed a knock"
_ABOUT_PAT = "Misjudged standing pat"
# Each kind of mistake, with the change that would mend it.
CHANGES = {
    _TOO_SOON: "Knock less readily",
    _MISSED: "Knock sooner",
    "Took a poor discard": "Take fewer discards",
    "Passed a good discard": "Take more discards",
    "Fed the next player": "Hold back what the next player collects",
    "Threw points away": "Keep the higher score",
    "Kept the wrong spare card": "Keep spare cards that may score later",
    _ABOUT_PAT: "Rethink when to stand pat",
}
MOST_GAIN = 8  # larger gains are counted with this one


def share(happened: Array, hands: Array) -> Row:
    """The share of choices in which something happened. `hands` gives each choice's hand."""
    return stats.mean(happened.astype(bool), hands).columns("share")


def _trait(choices: Array, question: int, trait: str, answers: Array | int) -> Array:
    row = TRAIT_PLACES[trait].start - QUESTION_BOUNDS[question]
    return np.asarray(choices["traits"][np.arange(len(choices)), row, answers], float)


def _comparable(choices: Sequence[Array], question: int) -> Array:
    """Where the Hint would have knocked, it has no draw to compare with."""
    asked = choices[question]
    return asked[asked["hinted"] != KNOCK] if question == DRAWING else asked


def _beside_hint(choices: Array, question: int, trait: str) -> Row:
    own = _trait(choices, question, trait, choices["chosen"])
    hinted = _trait(choices, question, trait, choices["hinted"])
    hint = float(hinted.mean()) if len(choices) else math.nan
    return {"choices": len(choices), **share(own, choices["hand"]), "hint": hint}


def habits(choices: Sequence[Array]) -> Iterator[Row]:
    for habit, (question, trait) in HABITS.items():
        yield {"habit": habit, **_beside_hint(_comparable(choices, question), question, trait)}


def _knock_scores(knocking: Array) -> Array:
    return (_trait(knocking, KNOCKING, "knock_score", KNOCK) * SCALE + USUAL_KNOCK).astype(int)


def knocks(choices: Sequence[Array]) -> Iterator[Row]:
    asked = choices[KNOCKING]
    scores = _knock_scores(asked)
    for score in np.unique(scores):
        yield {"score": int(score), **_beside_hint(asked[scores == score], KNOCKING, "knocks")}


def takes(choices: Sequence[Array]) -> Iterator[Row]:
    asked = _comparable(choices, DRAWING)
    gains = (_trait(asked, DRAWING, "take_gain", TAKE) * SCALE).astype(int).clip(0, MOST_GAIN)
    for gain in np.unique(gains):
        yield {"gain": int(gain), **_beside_hint(asked[gains == gain], DRAWING, "takes")}


def _over_the_hint(throws: Array, trait: str) -> Array:
    """How much more of a trait each throw had than the Hint's throw."""
    own = _trait(throws, THROWING, trait, throws["chosen"])
    return np.asarray(own - _trait(throws, THROWING, trait, throws["hinted"]))


def _by_mistake(choices: Sequence[Array]) -> dict[str, Array]:
    knocking, drawing, throwing = choices
    chosen = drawing["chosen"]
    hinted = drawing["hinted"]
    about_pat = (hinted != KNOCK) & ((chosen == PAT) != (hinted == PAT))
    wrong_throws = throwing[throwing["chosen"] != throwing["hinted"]]
    feeds = _over_the_hint(wrong_throws, "throw_wanted_value") > 0
    scores_less = _over_the_hint(wrong_throws, "throw_score") < 0
    found = (
        knocking[(knocking["chosen"] == KNOCK) & (knocking["hinted"] != KNOCK)],
        drawing[hinted == KNOCK],
        drawing[(chosen == TAKE) & (hinted == STOCK)],
        drawing[(chosen == STOCK) & (hinted == TAKE)],
        wrong_throws[feeds],
        wrong_throws[~feeds & scores_less],
        wrong_throws[~feeds & ~scores_less],
        drawing[about_pat],
    )
    return dict(zip(CHANGES, found, strict=True))


def _hands_and_seats(choices: Sequence[Array]) -> Array:
    """A number for each choice that is the same for one seat's choices in one hand. Seats may share a name."""
    return np.concatenate([asked["hand"].astype("i8") << 32 | asked["seat"] for asked in choices])


def cost(mistaken: Sequence[Array], choices: Sequence[Array]) -> Row:
    """What some of a player's `choices` cost in a hand, in points of the chance of winning the game."""
    hands, seats = np.unique(np.unique(_hands_and_seats(choices)) >> 32, return_counts=True)
    costs = np.zeros(len(hands))
    for asked in mistaken:
        np.add.at(costs, np.searchsorted(hands, asked["hand"]), asked["cost"])
    mean = float(costs.sum() / seats.sum())
    if mean == 0:
        return {"cost": 0.0, "low": 0.0, "high": 0.0}
    # Costs are mostly small and now and then large, so the interval is symmetric in their logarithm. One more hand
    # as costly as the worst is imagined, which keeps it wide when there are few.
    error = math.sqrt(np.sum(stats.group_errors(costs, seats) ** 2) + (costs.max() / seats.sum()) ** 2)
    factor = math.exp(stats.Z95 * error / mean)
    return {"cost": mean, "low": mean / factor, "high": mean * factor}


def mistakes(choices: Sequence[Array]) -> Iterator[Row]:
    may_stand_pat = choices[DRAWING]["legal"][:, PAT].any()
    for mistake, mistaken in _by_mistake(choices).items():
        if mistake != _ABOUT_PAT or may_stand_pat:
            yield {"mistake": mistake, "moves": len(mistaken), **cost([mistaken], choices)}


def _knock_changes(choices: Sequence[Array]) -> Iterator[tuple[str, Array]]:
    """For each run of scores at which the player knocks more than the Hint, or less: the advice, and what it mends.

    A player may well knock too little with low scores and too much with high ones.
    """
    knocking, drawing, _ = choices
    scores = _knock_scores(knocking)
    knocked = knocking["chosen"] == KNOCK
    should = knocking["hinted"] == KNOCK
    # The cost of a missed knock stands with the draw that was made instead.
    missed = drawing[drawing["hinted"] == KNOCK]
    missed_scores = scores[should & ~knocked]
    leaning = np.sign(np.bincount(scores, knocked.astype(int) - should))
    for lean, run in groupby(np.unique(scores), key=lambda score: leaning[score]):
        in_run = list(run)
        if lean > 0:
            wrong = knocked & ~should & np.isin(scores, in_run)
            yield _at_main_scores(CHANGES[_TOO_SOON], knocking[wrong], scores[wrong])
        elif lean < 0:
            wrong = np.isin(missed_scores, in_run)
            yield _at_main_scores(CHANGES[_MISSED], missed[wrong], missed_scores[wrong])


def _at_main_scores(change: str, moves: Array, scores: Array) -> tuple[str, Array]:
    """Narrows a change to the scores that hold the middle nine tenths of its cost."""
    low, high = np.quantile(scores, [0.05, 0.95], weights=moves["cost"] + 1e-9, method="inverted_cdf")
    span = f"{low}" if low == high else f"{low} to {high}"
    return f"{change} with {span}", moves[(low <= scores) & (scores <= high)]


def best_change(choices: Sequence[Array]) -> Row:
    """The one change that would gain most, and how much."""
    by_mistake = _by_mistake(choices)
    changes = [(CHANGES[mistake], by_mistake[mistake]) for mistake in CHANGES if mistake not in (_TOO_SOON, _MISSED)]
    changes += _knock_changes(choices)
    if not any(moves["cost"].any() for _, moves in changes):
        changes = [("Choose better moments to knock", by_mistake[mistake]) for mistake in (_TOO_SOON, _MISSED)]
    change, moves = max(changes, key=lambda pair: pair[1]["cost"].sum())
    gain = cost([moves], choices)
    return {
        "change": change if gain["cost"] else "",
        "gain": gain["cost"],
        "gain_low": gain["low"],
        "gain_high": gain["high"],
    }
