"""The tables that `keep` can name, each made from the hands and turns that the engine kept."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from scatlab.engine.intrinsics import pick, u8
from scatlab.engine.jit import entry
from scatlab.engine.layout import ACTION, KNOCK, NOBODY, SEATS, SHOWN, THROWN, UNPACKED, WHO, Array, rule_code
from scatlab.engine.loop import KEEP_HANDS, KEEP_TURNS
from scatlab.engine.scoring import score
from scatlab.engine.tallies import ENDINGS, KNOCK_OUTCOMES
from scatlab.game.columns import CARDS
from scatlab.game.public import ACTIONS
from scatlab.lab import parquet
from scatlab.lab.play.cells import Cell
from scatlab.lab.play.chunks import Played

Columns = dict[str, Any]
# What `_follow_turns` finds out about each turn, a byte each. The first three are the cards held.
_TOP, _DRAWN, _THROWN, _SEAT, _ACTION, _POINTS_BEFORE, _POINTS, _AFTER_KNOCK, _FACTS = range(3, 12)


def named(codes: Array, names: Sequence[str]) -> Any:
    """A categorical column. Names may repeat, and the code -1 is null."""
    distinct = list(dict.fromkeys(names))
    if len(distinct) < len(names):
        codes = np.array([distinct.index(name) for name in names], "i1").take(codes)
    indices = parquet.column(codes.astype("i1", copy=False), present=codes >= 0)
    return pa.DictionaryArray.from_arrays(indices, parquet.column(distinct), safe=False)


def _at_seat(hands: Array, name: str, seats: Array) -> Array:
    return np.asarray(hands[name][np.arange(len(hands)), seats], "i2")


def _scores(points: Array) -> Array:
    return np.multiply(points, 0.5, dtype="f4")


def _hand_key(hands: Array) -> Columns:
    return {"game": hands["game"], "number": hands["number"].astype("i4")}


def _hands(played: Played, cell: Cell) -> Columns:
    hands = played.hands
    still_in = hands["lives"] > 0
    knocked = hands["knocker"] != NOBODY
    return {
        **_hand_key(hands),
        "players": hands["players"].astype("i2"),
        "dealer": _at_seat(hands, "agents", hands["dealer"]),
        "knocker": parquet.column(_at_seat(hands, "agents", np.where(knocked, hands["knocker"], 0)), present=knocked),
        "turns": hands["turns"].astype("i2"),
        "ending": named(hands["ending"], ENDINGS),
        "low_score": _scores(hands["points"].min(axis=1, where=still_in, initial=NOBODY)),
        "high_score": _scores(hands["points"].max(axis=1, where=still_in, initial=0)),
        "lost": hands["lost"].sum(axis=1, dtype="i2"),
    }


def _knocks(played: Played, cell: Cell) -> Columns:
    hands = played.hands[played.hands["knocker"] != NOBODY]
    position = _at_seat(hands, "agents", hands["knocker"])
    return {
        **_hand_key(hands),
        "position": position,
        "agent": named(position, cell.labels),
        "players": hands["players"].astype("i2"),
        "turn": hands["knock_round"].astype("i2") + 1,
        "score": _scores(_at_seat(hands, "points", hands["knocker"])),
        "outcome": named(hands["knock_outcome"], KNOCK_OUTCOMES),
        "lost": _at_seat(hands, "lost", hands["knocker"]),
    }


class _Seats:
    """Rows that are each about one seat in one hand. `counts` says how many each hand has."""

    def __init__(self, hands: Array, cell: Cell, counts: Array, seats: Array) -> None:
        self._hands = hands
        self._cell = cell
        self._numbers = np.repeat(np.arange(len(hands)), counts)
        self._seats = seats
        self._places = self._numbers * SEATS + seats

    def of_hand(self, by_hand: Array) -> Array:
        return np.ascontiguousarray(by_hand).take(self._numbers)

    def of_seat(self, by_hand_and_seat: Array) -> Array:
        return by_hand_and_seat.ravel().take(self._places)

    def leading(self, **between: Array) -> Columns:
        hands = self._hands
        return {
            **{name: self.of_hand(column) for name, column in _hand_key(hands).items()},
            **between,
            "seat": self._seats.astype("i1"),
            "agent": named(self.of_seat(hands["agents"]), self._cell.labels),
            "players": self.of_hand(hands["players"].astype("i1")),
            "lives": self.of_seat(hands["lives"].astype("i1") - self._cell.rules.bus),
        }

    def outcome(self) -> Columns:
        hands = self._hands
        # The last hand of a game leaves only its winner with a life.
        last_hands = np.searchsorted(hands["game"], hands["game"], side="right") - 1
        return {
            "lost": self.of_seat(hands["lost"].astype("i1")),
            "won": self.of_seat((hands["lives"] > hands["lost"])[last_hands]),
            "position": self.of_seat(hands["agents"].astype("i1")),
        }


@entry
def _follow_turns(hands: Array, turns: Array, trips: int, held: Array, facts: Array, numbers: Array) -> None:
    """Plays each hand again from its deal. `held` is room for each seat's three cards and its count of turns."""
    row = np.uint64(0)
    for hand in hands:
        for seat in range(SEATS):
            for place in range(3):
                held[seat, place] = hand.cards[seat, place]
            held[seat, 3] = 0
        top = hand.upcard
        knocked = False
        for number in range(hand.turns):
            turn = turns[hand.first_turn + number]
            seat = turn[WHO]
            action = turn[ACTION]
            drawn = turn[SHOWN]
            thrown = turn[THROWN]
            held[seat, 3] += 1
            numbers[0, row] = number + 1
            numbers[1, row] = held[seat, 3]
            facts[_POINTS_BEFORE, row] = score(u8(held[seat, 0]), u8(held[seat, 1]), u8(held[seat, 2]), trips)
            for place in range(3):
                card = u8(held[seat, place])
                facts[place, row] = UNPACKED[card]
                held[seat, place] = pick(card == thrown, drawn, card)
            facts[_POINTS, row] = score(u8(held[seat, 0]), u8(held[seat, 1]), u8(held[seat, 2]), trips)
            facts[_TOP, row] = UNPACKED[top]
            facts[_DRAWN, row] = UNPACKED[drawn]
            facts[_THROWN, row] = UNPACKED[thrown]
            facts[_SEAT, row] = seat
            facts[_ACTION, row] = action
            facts[_AFTER_KNOCK, row] = knocked
            top = pick(thrown != 0, thrown, top)
            knocked |= action == KNOCK
            row += np.uint64(1)


def _turns(played: Played, cell: Cell) -> Columns:
    hands = played.hands
    facts = np.empty((_FACTS, len(played.turns)), "i1")
    numbers = np.empty((2, len(played.turns)), "i2")
    _follow_turns(hands, played.turns, rule_code("trips", cell.rules.trips), np.zeros((SEATS, 4), "i2"), facts, numbers)
    seats = _Seats(hands, cell, hands["turns"], facts[_SEAT])
    return {
        **seats.leading(turn=numbers[0], own_turn=numbers[1]),
        **{f"held_{place + 1}": named(facts[place], CARDS) for place in range(3)},
        "top": named(facts[_TOP], CARDS),
        "score_before": _scores(facts[_POINTS_BEFORE]),
        "action": named(facts[_ACTION], ACTIONS),
        "card": named(facts[_DRAWN], CARDS),
        "throw": named(facts[_THROWN], CARDS),
        "score": _scores(facts[_POINTS]),
        "after_knock": facts[_AFTER_KNOCK].view(bool),
        **seats.outcome(),
    }


@entry
def _score_deals(hands: Array, trips: int, points: Array) -> None:
    for number, hand in enumerate(hands):
        for seat in range(SEATS):
            points[number, seat] = score(hand.cards[seat, 0], hand.cards[seat, 1], hand.cards[seat, 2], trips)


def _players(played: Played, cell: Cell) -> Columns:
    hands = played.hands
    _, still_in = np.nonzero(hands["lives"])
    seats = _Seats(hands, cell, hands["players"], still_in)
    dealt_points = np.empty((len(hands), SEATS), "u1")
    _score_deals(hands, rule_code("trips", cell.rules.trips), dealt_points)
    return {
        **seats.leading(),
        "dealt_score": _scores(seats.of_seat(dealt_points)),
        "score": _scores(seats.of_seat(hands["points"])),
        "knocked": seats.of_hand(hands["knocker"]) == still_in,
        **seats.outcome(),
    }


class RowTable(NamedTuple):
    keep: int  # what the engine must keep for it
    columns: Callable[[Played, Cell], Columns]

    def of(self, played: Played, number: int, cell: Cell) -> parquet.ArrowTable:
        """The rows of these games, which belong to the cell with this number."""
        columns = self.columns(played, cell)
        columns = {"cell": np.full(len(columns["game"]), number, "i4"), **columns}
        arrays = [parquet.column(each) if isinstance(each, np.ndarray) else each for each in columns.values()]
        return pa.Table.from_arrays(arrays, list(columns))


ROW_TABLES = {
    "hands": RowTable(KEEP_HANDS, _hands),
    "knocks": RowTable(KEEP_HANDS, _knocks),
    "turns": RowTable(KEEP_TURNS, _turns),
    "players": RowTable(KEEP_TURNS, _players),  # the engine keeps the cards that were dealt only with the turns
}
