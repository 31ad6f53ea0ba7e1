"""The Hint's advice, its reviews and a game's luck, in the form that the page shows."""

from collections.abc import Mapping, Sequence

from scatlab.analysis.luck import ChanceStep, follow_game, split_course
from scatlab.errors import ScatlabError
from scatlab.game.cards import parse_card
from scatlab.game.position import Position
from scatlab.game.referee import Hand
from scatlab.hint.advice.phrases import move_in_words
from scatlab.hint.advice.reviews import GradedMove, review_hand
from scatlab.hint.public import Hint
from scatlab.web.game import Happening, TableGame
from scatlab.web.narration import Narrator, sentence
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


def _step_in_words(step: ChanceStep, hand: Hand, narrator: Narrator) -> str:
    if step.seat is None:
        return f"Hand {step.hand}: the cards are {'dealt' if step.event == 'deal' else 'shown'}."
    kind, _, card = step.event.partition(" ")
    if card:
        happening = narrator.clause(Happening("stock" if kind == "draw" else kind, step.seat, parse_card(card)))
    elif kind == "stock":
        happening = f"{narrator.does([step.seat], 'choose')} the stock"
    else:
        taken = hand.turns[step.turn - 1].card if kind == "take" else None
        happening = narrator.clause(Happening(kind, step.seat, taken))
    return f"Hand {step.hand}, turn {step.turn}: {happening}."


def _rounded(figures: Json) -> Json:
    """To the one decimal that is shown. JavaScript would round 2.25 up, where `scatlab review` rounds it down."""
    return {name: round(value, 1) if isinstance(value, float) else value for name, value in figures.items()}


def luck(hands: Sequence[Hand], first_number: int, narrator: Narrator, hint: Hint) -> Json:
    """The split into luck and skill of finished hands that the player was in, one after another."""
    found = split_course(follow_game(hands, hint, first_number), PLAYER)
    steps = [
        {**_rounded(step._asdict()), "text": _step_in_words(step, hands[step.hand - first_number], narrator)}
        for step in found.steps
    ]
    return {**_rounded(found._asdict()), "steps": steps}
