"""Writes a batch's positions as the stream's JSON. Joining ready-made texts is several times quicker than `json`."""

import json
from functools import cache

from scatlab.agents.user.batch import Batch
from scatlab.engine.layout import DRAWN
from scatlab.engine.seen import read_turns
from scatlab.game.cards import DECK
from scatlab.game.records import write_turn
from scatlab.game.rules import Rules, write_lives

_CARDS = [f'"{card}"' for card in DECK]


def compact(data: object) -> str:
    return json.dumps(data, separators=(",", ":"), default=str)


class _TurnTexts(dict[int, str]):
    """A comma and the JSON of a turn, by the four bytes of its row of history. A row with no turn has no text."""

    def __missing__(self, code: int) -> str:
        row = memoryview(code.to_bytes(4, "little")).cast("b").tolist()
        self[code] = "".join(f",{compact(write_turn(turn))}" for turn in read_turns([row]))
        return self[code]


_TURNS = _TurnTexts()


@cache
def _lives_texts(rules: Rules) -> list[str]:
    return [compact(write_lives(lives, rules)) for lives in range(rules.total_lives + 1)]


def position_fields(batch: Batch) -> list[str]:
    """For each row, the fields of its position but the rules, without the braces around them."""
    lives_text = _lives_texts(batch.rules).__getitem__
    turn_text = _TURNS.__getitem__
    columns = (batch.dealer, batch.lives, batch.upcard, batch.cards, batch.took, batch.history.view("<u4")[..., 0])
    texts = []
    for dealer, lives, upcard, cards, took, turns in zip(*(column.tolist() for column in columns), strict=True):
        text = (
            f'"dealer":{dealer},"lives":[{",".join(map(lives_text, lives))}],"upcard":{_CARDS[upcard]},'
            f'"seat":{batch.seat},"hand":[{_CARDS[cards[0]]},{_CARDS[cards[1]]},{_CARDS[cards[2]]}],'
            f'"turns":[{"".join(map(turn_text, turns))[1:]}]'
        )
        if not batch.drawing:
            text += f',"drawn":{{"action":"{"take" if took else "stock"}","card":{_CARDS[cards[DRAWN]]}}}'
        texts.append(text)
    return texts
