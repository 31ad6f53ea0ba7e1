"""A whole game between a person and agents. It is its setup and a list of moves, and the referee judges each one."""

from collections.abc import Iterator
from typing import Any, NamedTuple, Protocol

from scatlab.agents.seated import Earlier
from scatlab.errors import ScatlabError, shown
from scatlab.game.cards import Card, parse_card
from scatlab.game.public import ACTIONS, next_seat, refuse
from scatlab.game.records import write_record
from scatlab.game.referee import Hand
from scatlab.web import deals
from scatlab.web.setups import PLAYER, Setup


class Happening(NamedTuple):
    """Something that the player sees happen. `card` is None where they cannot see it."""

    kind: str  # "deal", "throw" or an action
    seat: int
    card: Card | None = None


class Agents(Protocol):
    def move(self, key: str, hand: Hand, noise: int, earlier: Earlier) -> str: ...


class TableGame:
    """A move is an action, "throw CARD", or "next", which deals the next hand."""

    def __init__(self, setup: Setup) -> None:
        self.setup = setup
        self.moves: list[str] = []
        self.hands: list[Hand] = []
        seats = len(setup.names)
        dealer = deals.chance(setup.seed, "dealer") % seats
        self._deal([setup.rules.total_lives] * seats, dealer)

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

    def _next_hand(self) -> Happening:
        if not self.hand.ending:
            raise ScatlabError("this hand is not over yet")
        self._deal(self.lives, next_seat(self.hand.dealer, self.lives))
        return Happening("deal", self.hand.dealer)

    def _start_turn(self, action: str) -> Happening:
        hand = self.hand
        seat = hand.seat
        refuse(hand.why_not(action))
        card = deals.top_of_stock(self.setup.seed, len(self.hands), hand) if action == "stock" else None
        hand.act(action, card)
        if hand.drawn and (action == "take" or seat == PLAYER):
            return Happening(action, seat, hand.drawn.card)
        return Happening(action, seat)

    def make(self, move: str) -> Happening:
        """One move by the seat whose turn it is. An illegal one changes nothing."""
        if self.over:
            raise ScatlabError("the game is over")
        if move == "next":
            event = self._next_hand()
        elif move in ACTIONS:
            event = self._start_turn(move)
        elif move.startswith("throw "):
            card = parse_card(move.removeprefix("throw "))
            event = Happening("throw", self.hand.seat, card)
            self.hand.throw(card)
            move = f"throw {card}"
        else:
            raise ScatlabError(f"{shown(move)} is not a move: give {', '.join(ACTIONS)}, throw CARD, next or skip")
        self.moves.append(move)
        return event

    def opponents_play(self, agents: Agents) -> Iterator[Happening]:
        """Plays on, as it is iterated, until the player is to move or the hand ends."""
        hand = self.hand
        while not hand.ending and hand.seat != PLAYER:
            noises = [deals.noise(self.setup.seed, number, hand.seat) for number in range(1, len(self.hands) + 1)]
            earlier = list(zip(self.hands[:-1], noises[:-1], strict=True))
            opponent = self.setup.opponents[hand.seat - 1]
            yield self.make(agents.move(opponent, hand, noises[-1], earlier))

    def skip_to_end(self, agents: Agents) -> None:
        if self.over:
            raise ScatlabError("the game is over")
        if self.lives[PLAYER]:
            raise ScatlabError("you can skip to the end only once you are out")
        while not self.over:
            self.make("next")
            list(self.opponents_play(agents))

    def records(self) -> list[dict[str, Any]]:
        """The finished hands. The seed would give away the hands to come, so it waits for the end of the game."""
        seed = {"seed": self.setup.seed} if self.over else {}
        return [
            {**seed, "game": 0, "number": number, "agents": self.setup.agents, **write_record(hand)}
            for number, hand in enumerate(self.finished_hands)
        ]
