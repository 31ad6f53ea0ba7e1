"""What an agent written in Python may recall of each game in the lanes: its finished hands, and its own notes."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from scatlab.engine.layout import LANES, UNPACKED, Array, Record
from scatlab.engine.seen import read_cards, read_packed_turns
from scatlab.game.cards import DECK
from scatlab.game.past_hand import PastHand
from scatlab.game.referee import Hand
from scatlab.game.rules import Rules

# How much of a game the lanes keep for an agent: nothing, the view's `game_memory`, or also a `Game`.
RECALL_NOTHING, RECALL_MEMORY, RECALL_HANDS = range(3)


class _KeptHand(NamedTuple):
    """A hand as the engine kept it. Few agents look back, so it is read only when one does."""

    rules: Rules
    seats: int
    rows: Array  # of HAND_ROW
    place: int
    turns: Array

    def read(self) -> PastHand:
        row = self.rows[self.place]
        lives = row["lives"][: self.seats].tolist()
        dealt = [read_cards(row["cards"][seat]) if lives[seat] else None for seat in range(self.seats)]
        hand = Hand(self.rules, lives, int(row["dealer"]), dealt, DECK[UNPACKED[row["upcard"]]])
        for turn in read_packed_turns(self.turns[row["first_turn"] : row["first_turn"] + row["turns"]]):
            hand.play(turn)
        return PastHand.of(hand)


class Game:
    """One game so far."""

    def __init__(self) -> None:
        self.memories: defaultdict[int, dict[Any, Any]] = defaultdict(dict)  # by seat
        self.hands: tuple[PastHand, ...] = ()
        self.unread: list[_KeptHand] = []
        self.catch_up: Callable[[], None] | None = None  # adds to `unread`, if that is left until it is needed

    def past_hands(self) -> tuple[PastHand, ...]:
        if self.catch_up:
            self.catch_up()
        if self.unread:
            self.hands += tuple(hand.read() for hand in self.unread)
            self.unread.clear()
        return self.hands


class Past:
    """The games of one batch that are being played, by their job."""

    def __init__(self, rules: Rules, seats: int) -> None:
        self._rules = rules
        self._seats = seats
        self._games: defaultdict[int, Game] = defaultdict(Game)

    def add_hands(self, rows: Array, turns: Array) -> None:
        for place, job in enumerate(rows["job"].tolist()):
            self._games[job].unread.append(_KeptHand(self._rules, self._seats, rows, place, turns))

    def game(self, job: int) -> Game:
        return self._games[job]

    def acting_games(self, state: Record) -> list[Game]:
        """The game of each lane that has a move to make."""
        if len(self._games) > 2 * LANES:
            self._keep_only(state["job"].tolist())
        return [self._games[job] for job in state["job"][state["seen"]["acting"] != 0].tolist()]

    def _keep_only(self, jobs: Iterable[int]) -> None:
        self._games = defaultdict(Game, {job: self._games[job] for job in jobs})
