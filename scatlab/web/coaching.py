"""The Hint's advice and reviews, in the form that the page shows."""

from collections.abc import Mapping

from scatlab.errors import ScatlabError
from scatlab.game.position import Position
from scatlab.game.referee import Hand
from scatlab.hint.advice.phrases import move_in_words
from scatlab.hint.advice.reviews import GradedMove, review_hand
from scatlab.hint.public import Hint
from scatlab.web.game import TableGame
from scatlab.web.narration import sentence
from scatlab.web.setups import PLAYER
from scatlab.web.views import Json, card_names


def _label(move: str, position: Position) -> str:
    """The page's button says Discard."""
    return move_in_words(move, position.pile[-1]).replace("Throw", "Discard")


def _brief(note: str | None) -> str | None:
    """The first sentence of the Hint's note that it was not calibrated for the table."""
    return note and sentence(note.partition(". ")[0])


def advice(game: TableGame, hint: Hint) -> Json:
    if game.hand.ending:
        raise ScatlabError("the hand is over, so there is no move to suggest")
    position = game.hand.position()
    answer = hint.advise(position)
    options = [{**option, "label": _label(option["move"], position)} for option in answer["options"]]
    return {**answer, "options": options, "note": _brief(answer.get("note"))}


def _graded(number: int, graded: GradedMove) -> Json:
    position = graded.position
    return {
        "hand": number,
        "turn": position.round + 1,  # counting only the player's own turns
        "turn_of_hand": graded.turn,  # counting everyone's, as the Menu and `scatlab review` do
        "cards": card_names(position.hand),
        "drawn": str(position.drawn.card) if position.drawn else None,
        "top": None if position.drawn else str(position.pile[-1]),
        "move": _label(graded.move, position),
        "better": None if graded.better == graded.move else _label(graded.better, position),
        "cost": graded.cost,
        "grade": graded.grade,
        "reason": graded.reason,
    }


def review(hands: Mapping[int, Hand], hint: Hint) -> Json:
    """The player's moves in these hands, which are by number, with the costliest first."""
    moves = [(number, graded) for number, hand in hands.items() for graded in review_hand(hand, hint, seats=[PLAYER])]
    moves.sort(key=lambda move: -move[1].cost)
    note = next((graded.note for _, graded in moves if graded.note), None)
    return {"moves": [_graded(*move) for move in moves], "note": _brief(note)}
