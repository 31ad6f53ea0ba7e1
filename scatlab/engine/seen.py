"""Reads a view back into the game's own terms: its rules, its turns and a lane's position."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from scatlab.engine.layout import DRAWING, DRAWN, RULES, SHOWN, UNPACKED, Array, Record, unpack_rules
from scatlab.game.cards import DECK, Card
from scatlab.game.public import ACTIONS, Drawn, Turn
from scatlab.game.records import write_turn
from scatlab.game.rules import Rules, write_lives


def rules_in(view: Record) -> Rules:
    return _rules(view["rules"].tobytes())


@lru_cache(64)
def _rules(packed: bytes) -> Rules:
    return unpack_rules(np.frombuffer(packed, RULES)[0])


def read_cards(packed: Array) -> list[Card]:
    return [DECK[number] for number in UNPACKED[packed].tolist()]


def read_turns(rows: Iterable[Sequence[int]]) -> list[Turn]:
    """From rows of seat, action and two card numbers. -1 is no card, and a row whose seat is -1 is no turn."""
    cards = (*DECK, None)
    return [Turn(seat, ACTIONS[action], cards[card], cards[throw]) for seat, action, card, throw in rows if seat >= 0]


def read_packed_turns(history: Array) -> list[Turn]:
    rows = history.astype(int)
    rows[:, SHOWN:] = UNPACKED[history[:, SHOWN:]]
    return read_turns(rows.tolist())


def position_data(
    rules: Rules,
    lives: Sequence[int],
    dealer: int,
    upcard: Card,
    turns: Sequence[Turn],
    seat: int,
    hand: Sequence[Card],
    drawn: Drawn | None,
) -> dict[str, Any]:
    """A position in the form that the Hint's stream takes. It comes from the engine, so it needs no check."""
    data = {
        "dealer": dealer,
        "lives": [write_lives(count, rules) for count in lives],
        "upcard": str(upcard),
        "seat": seat,
        "hand": [str(card) for card in hand],
        "turns": [write_turn(turn) for turn in turns],
    }
    if drawn:
        data["drawn"] = {"action": drawn.action, "card": str(drawn.card)}
    if changes := rules.changes():
        data["rules"] = changes
    return data


def drawn_in(view: Record, lane: int) -> Drawn | None:
    if view["phase"] == DRAWING:
        return None
    return Drawn("take" if view["took"][lane] else "stock", read_cards(view["cards"][:, lane])[DRAWN])


def position_in(view: Record, lane: int) -> dict[str, Any]:
    """The view must have kept its history."""
    return position_data(
        rules=rules_in(view),
        lives=view["lives"][: view["seats"], lane].tolist(),
        dealer=int(view["dealer"][lane]),
        upcard=DECK[UNPACKED[view["upcard"][lane]]],
        turns=read_packed_turns(view["history"][lane, : view["turn"][lane]]),
        seat=int(view["seat"]),
        hand=read_cards(view["cards"][:DRAWN, lane]),
        drawn=drawn_in(view, lane),
    )
