"""The rule-based agents. Each is three separate choices (knocking, collecting, discarding) that can be swapped.

A part turns its parameters into fields of the settings that `rule_kernel` plays by.
"""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any

from scatlab.agents.base import Agent, fingerprint
from scatlab.game.rules import MAX_SEATS, MIN_SEATS
from scatlab.game.settings import Setting, resolve

if TYPE_CHECKING:
    from scatlab.engine.lanes import Policy

KNOCK_TURNS = 32  # later turns knock like this one
Values = Mapping[str, Any]


def whole(key: str, default: int, low: int, high: int, meaning: str) -> Setting:
    return Setting(key, "whole", default, low=low, high=high, label=key, meaning=meaning)


def number(key: str, default: float, low: float, high: float, meaning: str) -> Setting:
    return Setting(key, "real", default, low=low, high=high, label=key, meaning=meaning)


def scores(key: str, most: int, meaning: str) -> Setting:
    return Setting(key, "list", None, high=31, longest=most, example="21/23/25", label=key, meaning=meaning)


@dataclass(frozen=True)
class Part:
    meaning: str
    parameters: tuple[Setting, ...]
    settings: Callable[[Values], dict[str, Any]]


def knock_table(threshold: Callable[[int, int], float]) -> list[list[int]]:
    """The least score to knock with, by players still in and own turn (from 1), from `threshold(players, turn)`."""
    return [
        [min(31, max(0, round(threshold(max(players, MIN_SEATS), turn)))) for turn in range(1, KNOCK_TURNS + 1)]
        for players in range(MAX_SEATS + 1)
    ]


def _threshold_knocks(given: Values) -> dict[str, Any]:
    knock = given["knock"]

    def shift(listed: tuple[int, ...] | None, place: int) -> float:
        return listed[min(place, len(listed) - 1)] - knock if listed else 0

    def threshold(players: int, turn: int) -> float:
        drift = int(given["per_turn"] * (turn - 1))
        return float(knock + shift(given["by_turn"], turn - 1) + shift(given["by_players"], players - 2) + drift)

    return {"knock_at": knock_table(threshold)}


def _tips_knocks(given: Values) -> dict[str, Any]:
    def threshold(players: int, turn: int) -> float:
        late = given["turn_drop"] * max(0, turn - given["early_turns"])
        crowded = given["crowd_drop"] * (players >= given["crowd"])
        return float(max(given["knock"] - late - crowded, min(given["floor"], given["knock"])))

    return {"knock_at": knock_table(threshold)}


def table_score(card: Values, players: int, turn: int) -> int:
    """The entry in a strategy card's knock table, before any shift. Turn 1 is first."""
    first = card["first_turn"]
    rises = [0, *card["later_turns"]]
    return int(min(30, first[min(players - MIN_SEATS, len(first) - 1)] + rises[min(turn, len(rises)) - 1]))


def _card_knocks(given: Values) -> dict[str, Any]:
    shifts = {shift.key: given[shift.key] for shift in _SHIFTS}
    return {"knock_at": knock_table(partial(table_score, given)), "shifts": True, **shifts}


_SHIFTS = (
    whole("last_life", 4, 0, 15, "Points lower on the last life, when losing two costs no more than losing one"),
    whole("mixed_suits", 8, 0, 15, "Points higher while the hand is not all of one suit"),
    whole("good_top", 5, 0, 15, "Points higher if the top discard would raise the score"),
    whole("wanted_top", 5, 0, 15, "Points higher if the next player is known to hold the top discard's suit"),
    whole("chase_from", 3, 2, 10, "With this many players or more, an ace and ten-card of a suit play on for 31"),
)
KNOCKING = {
    "threshold": Part(
        "Knock as soon as the score reaches a threshold",
        (
            whole("knock", 27, 0, 31, "The least score to knock with"),
            scores("by_turn", KNOCK_TURNS, "Thresholds for own turns 1, 2, …; the last goes on"),
            scores("by_players", 8, "Thresholds for 2, 3, … players left; with by_turn, both shifts from knock add up"),
            number("per_turn", 0, -5, 5, "Added for each own turn after the first, counting whole points"),
        ),
        _threshold_knocks,
    ),
    "tips": Part(
        "Knock high early, and lower as turns pass or the table is crowded",
        (
            whole("knock", 27, 0, 31, "The least score to knock with in the early turns"),
            whole("early_turns", 3, 0, KNOCK_TURNS, "How many own turns are early"),
            whole("turn_drop", 1, 0, 10, "Points lower for each later turn"),
            whole("crowd", 5, MIN_SEATS, MAX_SEATS, "How many players still in make a crowd"),
            whole("crowd_drop", 1, 0, 10, "Points lower in a crowd"),
            whole("floor", 23, 0, 31, "The drops stop at this score"),
        ),
        _tips_knocks,
    ),
    "card": Part(
        "Knock by a table of players and turn, shifted for the situation, unless playing for 31",
        (
            replace(
                scores("first_turn", 8, "First-turn thresholds for 2, 3, … players left; the last goes on"),
                default=(20, 18, 17),
            ),
            replace(
                scores("later_turns", KNOCK_TURNS - 1, "Added to those on own turns 2, 3, …; the last goes on"),
                default=(2, 4, 6),
                example="2/4/6",
            ),
            *_SHIFTS,
        ),
        _card_knocks,
    ),
    "random": Part(
        "Knock by chance, whatever the score",
        (number("knock_chance", 1 / 3, 0, 1, "The chance of knocking on a turn where that is legal"),),
        lambda given: {"knock_by_chance": True, "knock_chance": round(given["knock_chance"] * 2**16)},
    ),
}

_TAKING = (
    whole("min_gain", 1, 1, 31, "Take the top discard if it gains this many points"),
    whole("reach", 31, 0, 31, "Take it for any gain that reaches this score"),
)
COLLECTING = {
    "greedy": Part("Keep the highest score, in any suit", _TAKING, dict),
    "suit": Part(
        "Play greedily until committed to a suit, and then count only that suit",
        (
            whole("commit_cards", 2, 1, 3, "Commit to the best suit once it has this many cards"),
            whole("commit_value", 10, 2, 11, "… of which one is worth at least this"),
            whole("commit_turn", 0, 0, 99, "Commit on this own turn at the latest; 0 for no deadline"),
            whole("switch", 31, 1, 31, "Leave the suit for a score that is this much higher; 31 for never"),
            *_TAKING,
        ),
        lambda given: {**given, "commits": True},
    ),
    "count": Part(
        "Keep the highest count: the score plus, until someone knocks, something for off-suit cards and a pair",
        (
            number("loose", 0.33, 0, 1, "The share of their value that off-suit cards count for"),
            whole("pair", 2, 0, 10, "Points for two cards of one rank, where three of a kind scores"),
            whole("min_gain", 4, 1, 31, "Take the top discard if it adds this much to the count"),
            whole("reach", 22, 0, 31, "Take it for any gain in the count if it can make this score"),
        ),
        # Rounded to 24ths first, so that 0.33 is a third.
        lambda given: {**given, "counts": True, "loose": round(256 * round(24 * given["loose"]) / 24)},
    ),
    "random": Part("Draw from either pile by chance", (), lambda given: {"draw_by_chance": True}),
}

DISCARDING = {
    "best": Part("Throw the card that leaves most; between equals, the lowest", (), dict),
    "guard": Part(
        "Hold back aces and ten-cards of a suit that the next player has picked up",
        (whole("guard_cost", 2, 0, 31, "The most points to give up for that"),),
        lambda given: {"guard_penalty": 2 * given["guard_cost"] + 1},
    ),
    "weigh": Part(
        "Weigh own points against what a throw adds to the cards that the next player is known to hold",
        (number("caution", 0.5, 0, 1, "Own points given up to deny the next player one point"),),
        lambda given: {"caution": round(16 * given["caution"])},
    ),
    "random": Part("Throw any legal card", (), lambda given: {"throw_by_chance": True}),
}
CHOICES = {"knocking": KNOCKING, "collecting": COLLECTING, "discarding": DISCARDING}


@dataclass(frozen=True)
class Preset:
    """A named agent: a part for each choice, and any defaults of its own."""

    meaning: str
    parts: tuple[str, str, str]
    defaults: Values

    def _switches(self) -> list[Setting]:
        return [
            Setting(
                name,
                "choice",
                part,
                choices={key: key for key in CHOICES[name]},
                label=name,
                meaning=f"The {name} rule",
            )
            for name, part in zip(CHOICES, self.parts, strict=True)
        ]

    def parameters(self, given: Values) -> list[Setting]:
        """Which parameters there are depends on the parts chosen."""
        switches = self._switches()
        chosen = resolve(switches, {name: value for name, value in given.items() if name in CHOICES})
        own = [parameter for name, part in chosen.items() for parameter in CHOICES[name][part].parameters]
        return [replace(found, default=self.defaults.get(found.key, found.default)) for found in own] + switches

    def build(self, label: str, given: Values) -> "RuleAgent":
        chosen = resolve(self.parameters(given), given)
        settings: dict[str, Any] = {}
        for name, parts in CHOICES.items():
            part = parts[chosen[name]]
            settings |= part.settings({parameter.key: chosen[parameter.key] for parameter in part.parameters})
        return RuleAgent(label, settings)


class RuleAgent(Agent):
    def __init__(self, label: str, settings: Values) -> None:
        self.label = label
        self.settings = settings

    @property
    def identity(self) -> str:
        return fingerprint("rules", json.dumps(self.settings, sort_keys=True).encode())

    def policy(self) -> "Policy":
        from scatlab.agents.builtin.rule_kernel import rule_policy

        return rule_policy(self.label, self.settings)


PRESETS = {
    "random": Preset("Makes legal moves by chance.", ("random", "random", "random"), {}),
    "threshold": Preset("Keeps the highest score and knocks at a threshold.", ("threshold", "greedy", "best"), {}),
    "suit-commit": Preset(
        "Picks a suit early and collects it, until another is clearly better.",
        ("threshold", "suit", "best"),
        {"knock": 25, "commit_turn": 2, "switch": 4},
    ),
    "opponent-aware": Preset(
        "Remembers what others picked up, and weighs its own gain against feeding the next player.",
        ("threshold", "greedy", "weigh"),
        {"knock": 25},
    ),
    "tips": Preset("Follows the three Tips of the game's rules page.", ("tips", "suit", "guard"), {}),
}
