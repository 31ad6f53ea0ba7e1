"""An agent in one seat of a hand that the referee runs."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from scatlab.agents.base import Agent
from scatlab.engine.faults import AgentFault
from scatlab.engine.lanes import Policy
from scatlab.engine.layout import GAME_MEMORY
from scatlab.engine.past import RECALL_NOTHING, Game
from scatlab.engine.positions import SingleView
from scatlab.game.cards import Card
from scatlab.game.past_hand import PastHand
from scatlab.game.position import Position
from scatlab.game.public import ACTIONS, DRAWS
from scatlab.game.referee import Hand

# A game's earlier hands, oldest first, each with the noise that this seat had in it.
Earlier = Sequence[tuple[Hand, int]]
_GAMES_FOLLOWED = 64


class _Question(NamedTuple):
    position: Position
    noise: int
    past_hands: tuple[PastHand, ...]

    @property
    def key(self) -> tuple[object, ...]:
        position = self.position
        table = (position.rules, position.lives, position.dealer, position.upcard, *position.turns)
        return (self.noise, self.past_hands, position.seat, position.hand, position.drawn, *table)


class _Mind:
    """What an agent has in mind after the questions that it has been asked in one game."""

    def __init__(self) -> None:
        self.asked: list[tuple[object, ...]] = []
        self.game = Game()
        self.numbers = np.zeros(GAME_MEMORY)
        self.hand_memory = 0


def _earlier_positions(hand: Hand, seat: int) -> Iterator[Position]:
    """Each position in which the seat has already moved in this hand."""
    again = hand.restarted()
    for turn in hand.turns:
        if turn.seat == seat:
            yield again.position()
        again.act(turn.action, turn.card)
        if turn.action in DRAWS:
            assert turn.throw
            if turn.seat == seat:
                yield again.position()
            again.throw(turn.throw)
    if hand.drawn:
        yield again.position()


class SeatedAgent:
    """Gives the moves that the agent would make in a tournament. For one thread at a time.

    It may serve many games, and may join one at any move. An agent with a memory is first asked again about the moves
    that it has missed, which brings its memory back.
    """

    def __init__(self, agent: Agent) -> None:
        self.label = agent.label
        self._agent = agent
        self._policy = agent.policy()
        self._seats_policies: dict[int, Policy] = {}
        self._remembers_game = self._policy.recall != RECALL_NOTHING
        self._view = SingleView()
        self._view.fields["whole_games"][0] = True
        self._minds: dict[tuple[object, ...], _Mind] = {}  # by their first question

    def action(self, hand: Hand, noise: int = 0, earlier: Earlier = ()) -> str:
        """How the seat to move starts its turn. `noise` (64 bits, one for each hand) fixes any chance moves."""
        action = ACTIONS[self._move(hand, noise, earlier)]
        self._check(hand.why_not(action))
        return action

    def throw(self, hand: Hand, noise: int = 0, earlier: Earlier = ()) -> Card:
        assert hand.drawn
        cards = [*hand.hands[hand.seat], hand.drawn.card]
        card = cards[self._move(hand, noise, earlier)]
        self._check(hand.why_not_throw(card))
        return card

    def _check(self, fault: str | None) -> None:
        if fault:
            error = AgentFault(f"agent {self.label} made an illegal move: {fault}", 0)
            error.add_position(self._view.views[0])
            raise error

    def _move(self, hand: Hand, noise: int, earlier: Earlier) -> int:
        questions = self._questions(hand, noise, earlier)
        keys = [question.key for question in questions]
        mind = self._minds.pop(keys[0], _Mind())
        if mind.asked != keys[:-1][: len(mind.asked)]:
            mind = _Mind()
        for question in questions[len(mind.asked) :]:
            move = self._ask(question, mind)
        mind.asked = keys
        self._minds[keys[0]] = mind
        if len(self._minds) > _GAMES_FOLLOWED:
            del self._minds[next(iter(self._minds))]
        if move >= len(ACTIONS):
            self._check("it gave a move that is not 0, 1, 2 or 3")
        return move

    def _questions(self, hand: Hand, noise: int, earlier: Earlier) -> list[_Question]:
        """Those that the agent's memory depends on, and then the present one."""
        questions = []
        past: tuple[PastHand, ...] = ()
        if self._remembers_game:
            for finished, its_noise in earlier:
                questions += [_Question(each, its_noise, past) for each in _earlier_positions(finished, hand.seat)]
                past += (PastHand.of(finished),)
        if self._remembers_game or self._policy.remembers:
            questions += [_Question(each, noise, past) for each in _earlier_positions(hand, hand.seat)]
        return [*questions, _Question(hand.position(), noise, past)]

    def _ask(self, question: _Question, mind: _Mind) -> int:
        position = question.position
        fields = self._view.fields
        self._view.show(position, question.noise)
        starts_hand = position.round == 0 and not position.drawn
        fields["memory"][0] = 0 if starts_hand else mind.hand_memory
        fields["game_memory"][0, position.seat] = mind.numbers
        mind.game.hands = question.past_hands
        if position.seat not in self._seats_policies:
            number = len(self._seats_policies)
            twin = self._agent.twin(number)
            self._seats_policies[position.seat] = self._policy if twin is self._agent else twin.policy()
        self._seats_policies[position.seat].ask(self._view.views, [mind.game])
        mind.hand_memory = int(fields["memory"][0])
        mind.numbers[:] = fields["game_memory"][0, position.seat]
        return int(fields["move"][0])
