"""Advice: every legal move of a position with its chance of winning the game, and the reason for the best."""

import threading
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from operator import attrgetter
from typing import Any

from scatlab import values
from scatlab.files import PathLike
from scatlab.game.cards import Card
from scatlab.game.position import Position
from scatlab.game.records import read_position, write_position
from scatlab.game.rules import Rules, RulesLike
from scatlab.hint.advice.phrases import Phrases, load_phrases
from scatlab.hint.advice.reasons import Advice, RatedMove, advise, ten_thousandths
from scatlab.hint.advice.situations import Situation, assume
from scatlab.hint.advice.wording import Facts, word_note, word_reason
from scatlab.hint.net.judge import Judge, Judgement
from scatlab.hint.net.model import Model, ModelLike, load_model

LEVELS = ("best", "expert")
_by_value = attrgetter("value")


def _expert(model: Model) -> Callable[[Position], Judgement]:
    from scatlab.hint.agents.expert import Expert  # late, as it is slow to import

    return Expert(model)


def _moves(position: Position, judgement: Judgement) -> list[RatedMove]:
    """Every legal move, best first, with a take for each throw that could follow it."""
    action = "throw" if position.drawn else "take"
    fourth = position.drawn.card if position.drawn else position.pile[-1]
    valued = zip(judgement.throws, (*position.hand, fourth), judgement.throw_risks, strict=True)
    throws = [RatedMove(value, action, card, risk) for value, card, risk in valued if value is not None]
    if position.drawn:
        return sorted(throws, key=_by_value, reverse=True)
    starts = {"stock": (judgement.stock, judgement.stock_risk), "knock": (judgement.knock, judgement.knock_risk)}
    if not position.why_not_action("pat", position.score):
        starts["pat"] = (judgement.throws[-1], judgement.throw_risks[-1])
        if position.why_not_throw_back("take"):
            throws.pop()
    moves = [RatedMove(value, action, None, risk) for action, (value, risk) in starts.items() if value is not None]
    # The takes go last, so that standing pat comes before a take that is only thrown back.
    return sorted(moves + throws, key=_by_value, reverse=True)


def written_chance(value: float) -> float:
    """Between 0 and 1, to four places."""
    return ten_thousandths(value) / 10_000


def _written(option: RatedMove) -> dict[str, Any]:
    loses_life = None if option.loses_life is None else written_chance(option.loses_life)
    return {"move": option.move, "value": written_chance(option.value), "loses_life": loses_life}


class Advisor:
    """`scatlab.Hint` without its `export`. One advisor can serve several threads."""

    def __init__(
        self, model: ModelLike | Model = None, *, level: str = "best", phrases: Phrases | PathLike | None = None
    ) -> None:
        self.level = values.choice(level, "level", LEVELS)
        self.model = load_model(model)
        self._phrases = load_phrases(phrases)
        self._judge = _expert(self.model) if self.level == "expert" else Judge(self.model)
        self._lock = threading.Lock()
        self.note = lru_cache(64)(self._note)

    def _note(self, rules: Rules, players: int) -> str | None:
        """Says so if the model was not calibrated for this table. Every model is calibrated for the bus."""
        own = self.model.rules.as_dict()
        others = {key: value for key, value in rules.as_dict().items() if key != "bus" and value != own[key]}
        return word_note(others, players if players > self.model.most_players else None, self._phrases)

    def rank(self, position: Position) -> Advice:
        """Every legal move, with the advised one first, and the facts behind it. It takes no time over words."""
        with self._lock:
            judgement = self._judge(position)
        return advise(position, _moves(position, judgement))

    def agents_move(self, position: Position) -> str:
        """The move of the agent `hint`. It is the advised one, unless an older model prefers a bluff."""
        with self._lock:
            return _moves(position, self._judge(position))[0].move

    def advise(self, position: Position | Mapping[str, Any]) -> dict[str, Any]:
        """The best `move`, its `reason`, and all `options`, best first.

        An option's `value` is its chance of winning the game, and `loses_life` its risk in this hand. `facts` are what
        the reason was made from. A `note` is added when the model was not calibrated for the table.
        """
        if not isinstance(position, Position):
            position = read_position(position)
        return self.answer(position, *self.rank(position))

    def answer(self, position: Position, options: Sequence[RatedMove], facts: Facts) -> dict[str, Any]:
        """What `advise` gives, from what `rank` found."""
        answer = {
            "move": facts["move"],
            "reason": word_reason(facts, self._phrases),
            "options": [_written(option) for option in options],
            "facts": facts,
        }
        if note := self.note(position.rules, position.players):
            answer["note"] = note
        return answer

    def ask(
        self,
        hand: str | Sequence[str | Card],
        *,
        top: str | Card | None = None,
        drawn: str | Card | None = None,
        players: int | str | None = None,
        turn: int | str | None = None,
        place: int | str | None = None,
        lives: int | str | Sequence[int | str] | None = None,
        knocked: bool | int | str = False,
        next_took: str | Sequence[str | Card] | None = None,
        rules: RulesLike = None,
    ) -> dict[str, Any]:
        """Advice from as little as a hand and the top discard. The answer adds what was `assumed`, and the `position`.

        `drawn` is the card just drawn, which is `top` if that was taken. `turn` counts your own turns from 1, and
        `place` is yours in the order of play, from 1. `lives` are yours and then those of the players after you.
        `knocked` is how many seats before you the knocker sits. `next_took` are discards that the next player holds.
        """
        said = Situation(hand, top, drawn, players, turn, place, lives, knocked, next_took, rules)
        position, assumed = assume(said)
        return {**self.advise(position), "assumed": assumed, "position": write_position(position)}
