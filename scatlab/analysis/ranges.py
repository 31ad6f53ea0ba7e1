"""`scatlab.ranges`: what the other players may hold, and whole hands sampled from that to play on."""

import copy
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from scatlab import values
from scatlab.agents.base import Agent
from scatlab.agents.seated import SeatedAgent
from scatlab.agents.user.answers import unwrapped
from scatlab.analysis.seats import PositionLike, agents_by_seat, as_position
from scatlab.analysis.strangers import Stranger
from scatlab.errors import ScatlabError, keeping_notes, note, shown
from scatlab.game.cards import DECK, Card, parse_card
from scatlab.game.public import ACTIONS
from scatlab.game.records import write_position, write_record
from scatlab.game.referee import Hand, Result
from scatlab.hint.net.model import ModelLike
from scatlab.pages.content import Block, TextTable, listed
from scatlab.pages.result import Row, StudyResult
from scatlab.registry import AgentLike
from scatlab.search.hidden_hands import HiddenHands, own_range
from scatlab.search.questions import HANDS, Questioner, hand_points
from scatlab.search.reading import HandRange, Reading

if TYPE_CHECKING:
    import pandas as pd

_STRANGERS_HANDS = 100_000  # a sample, since asking every kind of player about every hand takes seconds for a turn


def reading_notes(hidden: HiddenHands, agents: Sequence[Agent]) -> list[str]:
    """Says where the moves on record did not fit the agents that were said to have made them."""
    notes = [
        f"With no hand would {agents[seat].label} play as seat {seat} did, up to turn {turn} of this hand. "
        "That seat is read as playing like it, but with a slip now and then."
        for seat, turn in hidden.surprises.items()
    ]
    if hidden.clashes:
        notes.append("The other seats' moves fit only hands that need the same cards, so they are read more loosely.")
    return notes


class WholeHand:
    """One hand with every card decided, the order of the stock too. It comes from `Ranges.sample`."""

    def __init__(self, hand: Hand, players: Sequence[SeatedAgent], key: int) -> None:
        self._hand = hand
        self._players = players
        self._key = key
        self._shuffle_stock()

    def _shuffle_stock(self) -> None:
        cards = sorted(self._hand.stock)
        order = np.random.default_rng([self._key, len(self._hand.turns)]).permutation(len(cards))
        self.stock: tuple[Card, ...] = tuple(cards[place] for place in order)  # the next card comes first

    @property
    def seat(self) -> int:
        """The seat to move."""
        return self._hand.seat

    @property
    def hands(self) -> list[tuple[Card, ...]]:
        """The three cards of each seat; none for a seat that is out."""
        return [tuple(cards) for cards in self._hand.hands]

    @property
    def over(self) -> bool:
        return self._hand.ending is not None

    def moves(self) -> list[str]:
        """The legal moves of the seat to move, such as "stock" or "throw 3D"."""
        hand = self._hand
        if not hand.drawn:
            return [action for action in ACTIONS if not hand.why_not(action)]
        return [f"throw {card}" for card in (*hand.hands[hand.seat], hand.drawn.card) if not hand.why_not_throw(card)]

    def play(self, move: object) -> "WholeHand":
        """Makes one move for the seat to move, and returns this same hand. It takes a plain agent's answers."""
        hand = self._hand
        move = unwrapped(move)
        if hand.drawn and type(move) is int and move in DECK:
            move = DECK[move]
        text = str(move).strip().lower()
        if text == "stock" and not hand.why_not(text):
            hand.act(text, self.stock[0])
            self.stock = self.stock[1:]
        elif text in ACTIONS:
            hand.act(text)
        elif hand.drawn:
            hand.throw(parse_card(text.removeprefix("throw ")))
            if not self.stock:
                self._shuffle_stock()
        else:
            raise ScatlabError(f"{shown(move)} is not a legal move: choose from {', '.join(self.moves()) or 'none'}")
        return self

    def finish(self) -> Result:
        """Has the agents given to `ranges` play to the end of the hand, and returns its result."""
        hand = self._hand
        while not hand.ending:
            player = self._players[hand.seat]
            self.play(player.throw(hand, self._key) if hand.drawn else player.action(hand, self._key))
        return self.result()

    def result(self) -> Result:
        """`scores`, `lost` and `lives_after`, by seat."""
        return self._hand.result()

    def copy(self) -> "WholeHand":
        """A hand that plays on by itself, with the same cards in the same order."""
        twin = copy.copy(self)
        twin._hand = copy.copy(self._hand)
        for name, held in vars(self._hand).items():
            if isinstance(held, list | set):
                items = (list(item) if isinstance(item, list) else item for item in held)
                setattr(twin._hand, name, type(held)(items))
        return twin

    def __deepcopy__(self, memo: object) -> "WholeHand":
        return self.copy()

    def position(self) -> dict[str, Any]:
        """What the seat to move can see."""
        return write_position(self._hand.position())

    def record(self) -> dict[str, Any]:
        """The finished hand, as `scatlab replay` reads it."""
        return write_record(self._hand)


@dataclass(frozen=True, eq=False, repr=False)
class Ranges(StudyResult):
    """What the other seats of a position may hold."""

    _agents: Sequence[Agent]
    _hidden: HiddenHands
    _own: HandRange

    @property
    def notes(self) -> list[str]:
        """Where the other seats' moves did not fit the field."""
        return list(self.caveats)

    def finding(self) -> str:
        counts = [f"{len(self.hands(seat)):,} hands for seat {seat}" for seat in self._hidden.ranges]
        return f"The moves so far leave {listed(counts, len(counts))}."

    def _seats(self) -> Iterator[Row]:
        for seat in self._hidden.ranges:
            hands = self.hands(seat)
            mean_score = float(hands["score"] @ hands["chance"])
            yield {"seat": seat, "agent": self._agents[seat].label, "hands": len(hands), "mean_score": mean_score}

    def _details(self) -> Iterator[Block]:
        rows = [
            {"Seat": f"{row['seat']} ({row['agent']})", "Mean score": f"{row['mean_score']:.1f}"}
            for row in self._seats()
        ]
        yield TextTable("What the others hold now", rows, note="`hands(seat)` gives the chance of each hand.")

    def _json(self) -> Row:
        return {"seats": list(self._seats())}

    def hands(self, seat: int) -> "pd.DataFrame":
        """A row for each hand that the seat may hold, the likeliest first: `hand`, `score` and `chance`."""
        import pandas as pd

        if seat not in self._hidden.ranges:
            seats = ", ".join(map(str, self._hidden.ranges))
            raise ScatlabError(f"seat {shown(seat)} has no range: the seats that have one are: {seats}")
        chances = self._hidden.ranges[seat].weights()
        order = np.argsort(-chances, kind="stable")[: np.count_nonzero(chances)]
        names = [" ".join(str(DECK[card]) for card in reversed(cards)) for cards in HANDS[order].tolist()]
        scores = hand_points(self._hidden.position.rules.trips)[order] / 2
        return pd.DataFrame({"hand": names, "score": scores, "chance": chances[order]})

    def sample(self, seed: object = None) -> WholeHand:
        """The position with the hidden cards dealt as they might really lie. The same seed gives the same cards."""
        random = np.random.default_rng(values.read_seed(seed))
        hand = self.referee_hand(random)
        key = int(random.integers(values.MAX_SEED))
        players = list(self._players)
        for seat, found in self._hidden.ranges.items():
            if isinstance(agent := self._agents[seat], Stranger):
                players[seat] = SeatedAgent(agent.holding(hand.hands[seat], found, random))
        return WholeHand(hand, players, key)

    def referee_hand(self, random: np.random.Generator) -> Hand:
        return self._hidden.whole_hand(self._own, random)

    @cached_property
    def _players(self) -> list[SeatedAgent]:
        return [SeatedAgent(agent) for agent in self._agents]


@keeping_notes()
def ranges(
    position: PositionLike,
    *,
    field: AgentLike | Sequence[AgentLike] | None = None,
    me: AgentLike = "hint",
    model: ModelLike = None,
) -> Ranges:
    """Reads the other players' hands from their moves, given that `field` made them, or else any kind of player.

    `me` plays the seat to move when a sampled hand is told to `finish`.
    """
    found = as_position(position)
    agents = agents_by_seat(found, field, me, model)
    # The same position always gets the same ranges.
    random = np.random.default_rng(0)
    questioner = Questioner()
    readings = [
        agent.reading(_STRANGERS_HANDS) if isinstance(agent, Stranger) else Reading(agent.policy()) for agent in agents
    ]
    hidden = HiddenHands(found, readings, questioner, random)
    for text in reading_notes(hidden, agents):
        note(text)
    return Ranges(agents, hidden, own_range(found, Reading(None), questioner, random))
