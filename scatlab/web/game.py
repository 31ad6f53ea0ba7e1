"""A whole game between a person and agents. It is its setup and a list of moves, and the referee judges each one."""

from collections.abc import Iterator
from typing import Any, NamedTuple, Protocol

from scatlab.errors import ScatlabError, shown
from scatlab.game.cards import Card, parse_card
from scatlab.game.public import ACTIONS, next_seat, refuse
from scatlab.game.records import write_record
from scatlab.game.referee import Hand
from scatlab.web import deals
from scatlab.web.setups import PLAYER, Setup


class Event(NamedTuple):
    """Something that the player sees happen. `card` is None where they cannot see it."""

    kind: str  # "deal", "throw" or an action
    seat: int
    card: Card | None = None


class Agents(Protocol):
    def move(self, key: str, hand: Hand, noise: int) -> str: ...


class Game:
    """A move is an action, "throw CARD", or "next", which deals the next hand."""

    def __init__(self, setup: Setup) -> None:
        self.setup = setup
        self.moves: list[str] = []
        self.hands: list[Hand] = []
        seats = len(setup.names)
        self._deal([setup.rules.total_lives] * seats, deals.chance(setup.seed, "dealer") % seats)

    @property
    def hand(self) -> Hand:
        return self.hands[-1]

    @property
    def counter(self) -> int:
        """Rises with every move. A request quotes it, so that one made for an earlier state can be told apart."""
        return len(self.moves)

    @property
    def lives(self) -> list[int]:
        return self.hand.result().lives_after if self.hand.ending else list(self.hand.lives)

    @property
    def over(self) -> bool:
        return sum(left > 0 for left in self.lives) == 1

    @property
    def finished_hands(self) -> list[Hand]:
        return self.hands if self.hand.ending else self.hands[:-1]

    def _deal(self, lives: list[int], dealer: int) -> None:
        self.hands.append(deals.deal(self.setup.seed, len(self.hands) + 1, self.setup.rules, lives, dealer))

    def make(self, move: str) -> Event:
        """One move by the seat whose turn it is. An illegal one changes nothing."""
        hand = self.hand
        seat = self.hand.seat
        if self.over:
            raise ScatlabError("the game is over")
        if move == "next":
            refuse(None if hand.ending else "this hand is not over yet")
            self._deal(self.lives, next_seat(hand.dealer, self.lives))
            event = Event("deal", self.hand.dealer)
        elif move in ACTIONS:
            refuse(hand.why_not(move))
            hand.act(move, deals.top_of_stock(self.setup.seed, len(self.hands), hand) if move == "stock" else None)
            seen = hand.drawn if move == "take" or seat == PLAYER else None
            event = Event(move, seat, seen.card if seen else None)
        elif move.startswith("throw "):
            card = parse_card(move.removeprefix("throw "))
            hand.throw(card)
            event = Event("throw", seat, card)
            move = f"throw {card}"
        else:
            raise ScatlabError(f"{shown(move)} is not a move: give {', '.join(ACTIONS)}, throw CARD, next or skip")
        self.moves.append(move)
        return event

    def opponents_play(self, agents: Agents) -> Iterator[Event]:
        """Plays on, as it is iterated, until the player is to move or the hand ends."""
        hand = self.hand
        while not hand.ending and hand.seat != PLAYER:
            noise = deals.chance(self.setup.seed, f"noise {len(self.hands)} {hand.seat}")
            yield self.make(agents.move(self.setup.opponents[hand.seat - 1], hand, noise))

    def skip_to_end(self, agents: Agents) -> None:
        refuse("the game is over" if self.over else None)
        refuse("you can skip to the end only once you are out" if self.lives[PLAYER] else None)
        while not self.over:
            self.make("next")
            list(self.opponents_play(agents))

    def records(self) -> list[dict[str, Any]]:
        """The finished hands. The seed would give away the hands to come, so it waits for the end of the game."""
        seed = {"seed": self.setup.seed} if self.over else {}
        agents = [self.setup.name, *self.setup.opponents]
        return [
            {**seed, "game": 0, "number": number, "agents": agents, **write_record(hand)}
            for number, hand in enumerate(self.finished_hands)
        ]
