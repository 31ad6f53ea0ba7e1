"""A log's hands, refereed, as DataFrames."""

import gc
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from scatlab.errors import keeping_notes, note, notes_so_far
from scatlab.game.cards import DECK, UNSEEN, Card
from scatlab.game.columns import CARDS, PLAYER_COLUMNS, TURN_COLUMNS, ColumnType
from scatlab.game.logged_games import Link, find_games, winner
from scatlab.game.logs import Log, LoggedHand, LogLike
from scatlab.game.partly_seen import UNKNOWN_ENDING
from scatlab.game.public import ACTIONS

Numbers = NDArray[Any]
_HAND_COLUMNS = "hand line seed game number rules dealer players upcard turns ending knocker note file"
# Named, so that a column has the same type when it holds only gaps.
_HAND_TYPES: dict[str, Any] = {"knocker": "Int64", "ending": "string", "note": "string", "file": "string"}
_WITH_GAPS = {"lost": "Int8", "won": "boolean"}
# A seat's number and a card's are their own codes.
_CODES: dict[Any, int] = {field: code for fields in (ACTIONS, [*DECK, UNSEEN]) for code, field in enumerate(fields)}
_CODES[None] = UNSEEN
_NOT_KNOWN = -1
_VALUES = np.array([*(card.value for card in DECK), np.nan], "f4")


class Records(NamedTuple):
    """A row for each hand, and a row for each turn. The column `hand` joins them."""

    hands: pd.DataFrame
    turns: pd.DataFrame


class _Collected:
    """A log in plain lists, which take far less room than its refereed hands."""

    def __init__(self, log: Log, *, with_showdowns: bool) -> None:
        self._hands: list[tuple[Any, ...]] = []
        self._links: list[Link] = []
        self._rules: dict[Any, int] = {}
        self._tables: list[int] = []  # for each hand: its seats, and the numbers of its rules and upcard
        self._names: list[str | None] = []  # these four are by hand and seat, with the seats that are out
        self._lives: list[int] = []
        self._lost: list[int] = []
        self._dealt: list[Card] = []
        self._turns = bytearray()  # the four fields of each
        self.showdowns: list[tuple[str, float]] = []  # the cards and score of each seat that is in
        hiding = 0
        for logged in log.hands():
            self._add(logged, bool(log.files))
            hiding += bool(logged.hand.hidden_seats)
            if with_showdowns:
                self.showdowns += [(_text(logged.hand.hands[seat]), logged.hand.score(seat)) for seat in logged.seats]
        if hiding:
            note(
                f"Some cards are hidden in {hiding:,} of the {len(self._hands):,} hands in {log}. "
                "Each card, score, loss and winner that the log does not show is null."
            )
        self.hands = self._hand_frame()
        self.seats = self._seat_columns()

    def _add(self, logged: LoggedHand, in_file: bool) -> None:
        hand = logged.hand
        rules = self._rules.setdefault(hand.rules, len(self._rules))
        place = len(self._hands), logged.line if in_file else None, logged.seed, logged.game, logged.number
        deal = rules, hand.dealer, hand.players, CARDS[hand.upcard]
        course = len(hand.turns), None if hand.ending == UNKNOWN_ENDING else hand.ending, hand.knocker
        self._hands.append((*place, *deal, *course, logged.note, logged.file))
        self._links.append(Link.of(logged))
        self._tables += len(hand.lives), rules, hand.upcard
        self._names += logged.names
        self._lives += hand.lives
        self._lost += logged.result.lost if logged.result else [_NOT_KNOWN] * len(hand.lives)
        for cards in hand.dealt:
            self._dealt += cards or (UNSEEN,) * 3
        self._turns += bytes(map(_CODES.__getitem__, chain.from_iterable(hand.turns)))

    def _hand_frame(self) -> pd.DataFrame:
        # Through objects to types that allow gaps: a gap would otherwise turn a column of seeds into rounded floats.
        frame = pd.DataFrame(self._hands, columns=_HAND_COLUMNS.split(), dtype=object)
        frame["rules"] = frame["rules"].map(dict(enumerate(map(str, self._rules))))
        return pd.DataFrame(
            {name: pd.array(frame[name].to_numpy(object), _HAND_TYPES.get(name)) for name in _HAND_COLUMNS.split()}
        )

    def _seat_columns(self) -> dict[str, Numbers]:
        """By hand and seat, with the seats that are out."""
        seats, rules, self._upcards = np.array(self._tables, "i8").reshape(-1, 3).T
        self._first_seat = np.cumsum(seats) - seats
        hand = np.repeat(np.arange(len(seats)), seats)
        bus = np.array([each.bus for each in self._rules], bool)[rules[hand]]
        self._games = find_games(self._links)
        return {
            "hand": hand,
            "seat": np.arange(len(hand)) - self._first_seat[hand],
            "players": self.hands["players"].to_numpy("i1")[hand],
            "total_lives": np.array(self._lives, "i1"),
            "bus": bus,
            "lives": np.array(self._lives, "i1") - bus,
            "lost": np.array(self._lost, "i1"),
            "won": self._won(),
            "trips": np.array([each.trips or 0 for each in self._rules], "f4")[rules[hand]],
            "dealt": np.frombuffer(bytes(self._dealt), "i1").reshape(-1, 3),
        }

    def _won(self) -> Numbers:
        """A player who is out has lost, even if the log lacks the end of the game."""
        by_hand: list[list[int]] = [[]] * len(self._links)
        for game in self._games:
            lives = self._links[game[-1]].lives_left
            if_still_in = _NOT_KNOWN if winner(lives) is None else 1
            won = [if_still_in if left else 0 for left in lives]
            for place in game:
                by_hand[place] = won
        return np.fromiter(chain.from_iterable(by_hand), "i1")

    def _places(self) -> pd.DataFrame:
        """Each hand's `cell`, `game` and `number`. Where no record has a game or a number, they are worked out."""
        places = self.hands[["hand", "game", "number"]].copy()
        games = [0] * len(places)
        numbers = games.copy()
        seeds = [""] * len(places)
        for index, game in enumerate(self._games):
            for number, place in enumerate(game):
                games[place] = index
                numbers[place] = number
                seeds[place] = self._links[game[0]].seed
        places.insert(1, "cell", pd.factorize(np.array(seeds, object))[0].astype("i4"))
        for name, found in (("game", games), ("number", numbers)):
            if places[name].isna().all():
                places[name] = pd.array(found, "Int64")
        return places

    def frame(self, seats: Numbers, own: Mapping[str, Numbers], types: Mapping[str, ColumnType]) -> pd.DataFrame:
        """A row for each of `seats`, which are places in `self.seats`. `own` are the columns that are not there."""
        frame = self._places().take(self.seats["hand"][seats]).reset_index(drop=True)
        for name, kind in types.items():
            if name == "agent":
                frame[name] = pd.Categorical(self._names).take(seats)
            else:
                frame[name] = _typed(own[name] if name in own else self.seats[name][seats], _WITH_GAPS.get(name, kind))
        return frame

    def turns(self) -> pd.DataFrame:
        seat, action, card, throw = np.frombuffer(self._turns, "i1").reshape(-1, 4).T
        counts = self.hands["turns"].to_numpy("i8")
        hand = np.repeat(np.arange(len(counts)), counts)
        first = (np.cumsum(counts) - counts)[hand]
        turn = np.arange(len(hand)) - first
        seats = self._first_seat[hand] + seat
        own_turn = turn // self.seats["players"][seats]
        before, after = _holdings(self.seats["dealt"], seats, own_turn, card, throw)
        knocks = action == ACTIONS.index("knock")
        earlier_knocks = np.cumsum(knocks) - knocks
        # The top discard is the latest throw, or else the upcard.
        top = np.where(turn == 0, self._upcards[hand], np.roll(throw, 1))
        top = top[np.maximum.accumulate(np.where(top == UNSEEN, 0, np.arange(len(top))))]
        own = {
            "turn": turn + 1,
            "own_turn": own_turn + 1,
            **{f"held_{place + 1}": before[:, place] for place in range(3)},
            "top": top,
            "score_before": _scores(before, self.seats["trips"][seats]),
            "action": action,
            "card": card,
            "throw": throw,
            "score": _scores(after, self.seats["trips"][seats]),
            "after_knock": earlier_knocks > earlier_knocks[first],
        }
        return self.frame(seats, own, TURN_COLUMNS)


def _text(cards: Sequence[Card]) -> str:
    return " ".join(map(str, cards))


def _typed(codes: Numbers, kind: Any) -> Any:
    if isinstance(kind, tuple):
        return pd.Categorical.from_codes(np.where(codes == UNSEEN, -1, codes), pd.Index(kind), validate=False)
    if kind == "Int8":
        return pd.arrays.IntegerArray(codes, codes == _NOT_KNOWN)
    if kind == "boolean":
        return pd.arrays.BooleanArray(codes == 1, codes == _NOT_KNOWN)
    return codes.astype(kind)


def _scores(cards: Numbers, trips: Numbers) -> Numbers:
    """The score of each row of three cards, or NaN if one is hidden. `trips` is 0 where three of a kind is nothing."""
    first, second, third = cards.T
    values = _VALUES[first], _VALUES[second], _VALUES[third]
    with_first = values[0] + values[1] * (first & 3 == second & 3) + values[2] * (first & 3 == third & 3)
    with_second = values[1] + values[2] * (second & 3 == third & 3)
    of_a_kind = trips * ((first >> 2 == second >> 2) & (second >> 2 == third >> 2))
    return np.asarray(np.maximum.reduce([with_first, with_second, values[2], of_a_kind]))


def _holdings(dealt: Numbers, seats: Numbers, own_turn: Numbers, card: Numbers, throw: Numbers) -> list[Numbers]:
    """The three cards held before each turn, and after it. Every hand's first round is played, then its second."""
    held = dealt.copy()
    before = np.empty((len(seats), 3), "i1")
    after = before.copy()
    for turns in np.split(np.argsort(own_turn.astype("i2"), kind="stable"), np.cumsum(np.bincount(own_turn))):
        before[turns] = held[seats[turns]]
        swaps = turns[card[turns] != throw[turns]]
        # The card thrown, or else a hidden one, which it must have been.
        place = np.argmax(2 * (before[swaps] == throw[swaps, None]) + (before[swaps] == UNSEEN), axis=1)
        held[seats[swaps], place] = card[swaps]
        after[turns] = held[seats[turns]]
    return [before, after]


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Reading makes no cycles, and Python's search for them would take a sixth of the time."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


@keeping_notes()
@_collector_paused()
def replay(source: LogLike, *, skip_bad: bool = False) -> pd.DataFrame:
    """Referees a file of records, a folder, a record, or a list of any one of those.

    Gives a row for each player in each hand. A repeated hand counts once. With `skip_bad`, hands that cannot be
    refereed are left out, and a warning lists them.
    """
    log = _Collected(Log(source, skip_bad=skip_bad), with_showdowns=True)
    seats = np.flatnonzero(log.seats["total_lives"])
    player = {name: column[seats] for name, column in log.seats.items()}
    knocker = log.hands["knocker"].to_numpy("i1", na_value=_NOT_KNOWN)[player["hand"]]
    own = {
        "dealt_score": _scores(player["dealt"], player["trips"]),
        "score": np.array([points for _, points in log.showdowns]),
        "knocked": player["seat"] == knocker,
    }
    frame = log.frame(seats, own, PLAYER_COLUMNS)
    cards = (*DECK, UNSEEN)
    frame["dealt"] = pd.array([_text([cards[code] for code in dealt]) for dealt in player["dealt"].tolist()], "string")
    frame["shown"] = pd.array([shown for shown, _ in log.showdowns], "string")
    total_after = player["total_lives"] - frame["lost"]
    frame["lives_after"] = (total_after - player["bus"]).clip(lower=0)
    frame["on_bus"] = (total_after == 1) & player["bus"]
    frame.attrs["caveats"] = list(notes_so_far())
    return frame


@keeping_notes()
@_collector_paused()
def load_records(source: LogLike, *, skip_bad: bool = False) -> Records:
    """Referees what `replay` takes, and gives its hands and its turns."""
    log = _Collected(Log(source, skip_bad=skip_bad), with_showdowns=False)
    records = Records(log.hands, log.turns())
    for frame in records:
        frame.attrs["caveats"] = list(notes_so_far())
    return records
