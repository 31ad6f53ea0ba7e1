"""An agent in one seat of a hand that the referee runs."""

from scatlab.agents.base import Agent
from scatlab.engine.positions import SingleView
from scatlab.errors import ScatlabError
from scatlab.game.cards import Card
from scatlab.game.position import Position
from scatlab.game.public import ACTIONS
from scatlab.game.referee import Hand


class SeatedAgent:
    """Gives the moves that the agent would make in a tournament. For one thread at a time."""

    def __init__(self, agent: Agent) -> None:
        self.label = agent.label
        self._policy = agent.policy()
        self._view = SingleView()

    def action(self, hand: Hand, noise: int = 0) -> str:
        """How the seat to move starts its turn. `noise` (64 bits, one for each hand) fixes any chance moves."""
        action = ACTIONS[self._move(hand, noise)]
        self._check(hand.why_not(action))
        return action

    def throw(self, hand: Hand, noise: int = 0) -> Card:
        assert hand.drawn
        card = [*hand.hands[hand.seat], hand.drawn.card][self._move(hand, noise)]
        self._check(hand.why_not_throw(card))
        return card

    def _check(self, fault: str | None) -> None:
        if fault:
            raise ScatlabError(f"agent {self.label} made an illegal move: {fault}")

    def _move(self, hand: Hand, noise: int) -> int:
        self._view.fields["memory"][0] = 0
        if self._policy.remembers:
            # An agent's memory is set when it draws, so its earlier turns in this hand bring it back.
            earlier = hand.restarted()
            for turn in hand.turns:
                if turn.seat == hand.seat:
                    self._ask(earlier.position(), noise)
                earlier.play(turn)
            if hand.drawn:
                self._ask(earlier.position(), noise)
        return self._ask(hand.position(), noise)

    def _ask(self, position: Position, noise: int) -> int:
        self._view.show(position, noise)
        move = self._view.ask(self._policy)
        if move >= len(ACTIONS):
            raise ScatlabError(f"agent {self.label} gave a move that is not 0, 1, 2 or 3")
        return move
