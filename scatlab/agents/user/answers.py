"""Reads moves as plain agents and other programs give them: "knock", a card, or "throw 3D"."""

from collections.abc import Sequence
from enum import Enum

import numpy as np

from scatlab.agents.user.batch import Batch, acting_lanes, write_moves
from scatlab.engine.faults import AgentFault
from scatlab.engine.layout import Array
from scatlab.errors import shown
from scatlab.game.cards import DECK, Card, parse_card, symbols
from scatlab.game.public import ACTIONS

_ACTION_NUMBERS = {action: number for number, action in enumerate(ACTIONS)}
_THROWS = {f"throw {card}": card for card in DECK}


def unwrapped(answer: object) -> object:
    """What a member of an enum stands for, the value in a NumPy scalar, or the move in the Hint's answer."""
    if isinstance(answer, Enum):
        return answer.value if isinstance(answer.value, str | Card) else answer.name
    if isinstance(answer, np.generic | np.ndarray) and answer.size == 1:
        return answer.item()
    if isinstance(answer, dict) and "move" in answer:
        return answer["move"]
    return answer


def _action(answer: object) -> int:
    if type(answer) is str and answer in _ACTION_NUMBERS:
        return _ACTION_NUMBERS[answer]
    return ACTIONS.index(str(unwrapped(answer)).strip().lower())


def _card(answer: object) -> int:
    if type(answer) is Card:
        return answer
    answer = unwrapped(answer)
    if isinstance(answer, str):
        return _THROWS.get(answer) or parse_card(answer.strip().lower().removeprefix("throw"))
    return answer if type(answer) is int else parse_card(answer)


def read_move(label: str, answer: object, drawing: bool, cards: Sequence[int], lane: int) -> int:
    """The engine's number for a move. Whether the rules allow it is for the engine to say."""
    try:
        return _action(answer) if drawing else cards.index(_card(answer))
    except ValueError:
        held = symbols(DECK[card] for card in cards)
        wanted = "'stock', 'take', 'knock' or 'pat'" if drawing else f"a card to throw from {held}"
        raise AgentFault(f"agent {label} made an illegal move: it gave {shown(answer)}, not {wanted}", lane) from None


def write_answers(label: str, views: Array, batch: Batch, answers: Sequence[object]) -> None:
    rows = zip(answers, batch.cards.tolist(), acting_lanes(views).tolist(), strict=True)
    moves = [read_move(label, answer, batch.drawing, cards, lane) for answer, cards, lane in rows]
    write_moves(views, np.array(moves, "i8"))
