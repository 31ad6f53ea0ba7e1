"""A game's split into luck and skill, with a sentence for each step of the page's chart."""

from collections.abc import Sequence

from scatlab.analysis.luck import ChanceStep, follow_game, split_course
from scatlab.game.cards import parse_card
from scatlab.game.referee import Hand
from scatlab.hint.public import Hint
from scatlab.web.game import Happening
from scatlab.web.narration import Narrator
from scatlab.web.setups import PLAYER
from scatlab.web.views import Json


def _in_words(step: ChanceStep, hand: Hand, narrator: Narrator) -> str:
    if step.seat is None:
        return f"Hand {step.hand}: the cards are {'dealt' if step.event == 'deal' else 'shown'}."
    kind, _, card = step.event.partition(" ")
    if kind == "draw":
        happening = narrator.clause(Happening("stock", step.seat, parse_card(card)))
    elif kind == "stock":
        happening = f"{narrator.does([step.seat], 'choose')} the stock"
    elif kind == "throw":
        happening = narrator.clause(Happening(kind, step.seat, parse_card(card)))
    else:
        taken = hand.turns[step.turn - 1].card if kind == "take" else None
        happening = narrator.clause(Happening(kind, step.seat, taken))
    return f"Hand {step.hand}, turn {step.turn}: {happening}."


def _rounded(figures: Json) -> Json:
    """To the one decimal that is shown. JavaScript would round 2.25 up, where `scatlab review` rounds it down."""
    return {name: round(value, 1) if isinstance(value, float) else value for name, value in figures.items()}


def split(hands: Sequence[Hand], first_number: int, narrator: Narrator, hint: Hint) -> Json:
    """`hands` are finished hands that the player was in, one after another."""
    found = split_course(follow_game(hands, hint, first_number), PLAYER)
    steps = [
        {**_rounded(step._asdict()), "text": _in_words(step, hands[step.hand - first_number], narrator)}
        for step in found.steps
    ]
    return {**_rounded(found._asdict()), "steps": steps}
