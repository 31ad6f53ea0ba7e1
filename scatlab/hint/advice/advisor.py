"""Advice: every legal move of a position with its chance of winning the game, and the reason for the best."""

import threading
from collections.abc import Mapping, Sequence
from functools import lru_cache
from operator import itemgetter
from typing import Any

from scatlab.game.cards import DECK, Card
from scatlab.game.position import Position
from scatlab.game.records import read_position, write_position
from scatlab.hint.advice.reasons import Option, explain
from scatlab.hint.advice.situations import Situation, assume
from scatlab.hint.net.judge import Judge, Judgement
from scatlab.hint.net.model import Model, ModelLike, load_model

_THROW_NAMES = [f"throw {card}" for card in DECK]
_by_value = itemgetter(0)


def _options(position: Position, judgement: Judgement) -> list[Option]:
    """Every legal move, best first."""
    fourth = position.drawn.card if position.drawn else position.pile[-1]
    valued = zip(judgement.throws, (*position.hand, fourth), strict=True)
    throws = [(value, card) for value, card in valued if value is not None]
    if position.drawn:
        return sorted((Option(value, "throw", card) for value, card in throws), key=_by_value, reverse=True)
    values = {"stock": judgement.stock, "knock": judgement.knock}
    if not position.why_not_action("pat", position.score):
        values["pat"] = judgement.throws[-1]
        if position.why_not_throw_back("take"):
            throws.pop()
    options = [Option(value, action) for action, value in values.items() if value is not None]
    value, throw = max(throws, key=_by_value)
    # Last, so that standing pat comes before a take that is only thrown back.
    options.append(Option(value, "take", throw))
    return sorted(options, key=_by_value, reverse=True)


def _written(option: Option) -> dict[str, Any]:
    value, action, throw = option
    move = _THROW_NAMES[throw] if throw is not None and action == "throw" else action
    return {"move": move, "value": int(min(max(value, 0.0), 1.0) * 10_000 + 0.5) / 10_000}


class Advisor:
    """The Hint's advice. `model` is a file from `scatlab calibrate`; without one, the shipped model gives it.

    One of these can serve several threads.
    """

    def __init__(self, model: ModelLike | Model = None) -> None:
        self.model = model if isinstance(model, Model) else load_model(model)
        self._judge = Judge(self.model)
        self._lock = threading.Lock()
        self._caveat = lru_cache(64)(self.model.caveat)

    def advise(self, position: Position | Mapping[str, Any]) -> dict[str, Any]:
        """The best `move`, its `reason`, and all `options`, best first, each with its chance of winning the game.

        A `note` is added when the model was not calibrated for the table.
        """
        if not isinstance(position, Position):
            position = read_position(position)
        with self._lock:
            judgement = self._judge(position)
        options = _options(position, judgement)
        written = [_written(option) for option in options]
        reason = explain(position, options, judgement.knock_safety)
        answer = {"move": written[0]["move"], "reason": reason, "options": written}
        if note := self._caveat(position.rules, position.players):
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
        rules: object = None,
    ) -> dict[str, Any]:
        """Advice from as little as a hand and the top discard. The answer adds what was `assumed`, and the `position`.

        `drawn` is the card just drawn, which is `top` if that was taken. `turn` counts your own turns from 1, and
        `place` is yours in the order of play, from 1. `lives` are yours and then those of the players after you.
        `knocked` is how many seats before you the knocker sits. `next_took` are discards that the next player holds.
        """
        said = Situation(hand, top, drawn, players, turn, place, lives, knocked, next_took, rules)
        position, assumed = assume(said)
        return {**self.advise(position), "assumed": assumed, "position": write_position(position)}
