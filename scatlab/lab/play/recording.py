"""Writes kept hands as records, in the format of docs/reference/records.md."""

import json
from collections.abc import Iterator

from scatlab.engine.layout import PACKED
from scatlab.game.cards import DECK
from scatlab.game.public import ACTIONS
from scatlab.game.rules import write_lives
from scatlab.lab.play.chunks import Chunk, Played

_CARDS = {packed: f'"{card}"' for packed, card in zip(PACKED.tolist(), DECK, strict=True)}
_COLUMNS = ("game", "number", "agents", "dealer", "lives", "cards", "upcard", "first_turn", "turns", "points", "lost")


class _TurnTexts(dict[int, str]):
    """The JSON of a turn, by its four bytes. Each text is made once."""

    def __missing__(self, code: int) -> str:
        seat, action, card, throw = code.to_bytes(4, "little")
        cards = f', "card": {_CARDS[card]}, "throw": {_CARDS[throw]}' if card else ""
        self[code] = f'{{"seat": {seat}, "action": "{ACTIONS[action]}"{cards}}}'
        return self[code]


_TURNS = _TurnTexts()


def record_lines(chunk: Chunk, played: Played) -> Iterator[str]:
    """A line of JSON for each hand of a chunk played with KEEP_TURNS. Joining texts is far quicker than `json`."""
    rules = chunk.table.rules
    seats = chunk.table.seats
    labels = [json.dumps(label) for label in chunk.table.labels]
    lives_texts = [json.dumps(write_lives(lives, rules)) for lives in range(rules.total_lives + 1)]
    house_rules = f', "rules": {json.dumps(rules.changes())}' if rules.changes() else ""
    codes = played.turns.view("<u4").ravel()
    for start in range(0, len(played.hands), 1024):
        hands = played.hands[start : start + 1024]
        columns = [(hands[name][:, :seats] if hands[name].ndim > 1 else hands[name]).tolist() for name in _COLUMNS]
        for game, number, agents, dealer, lives, cards, upcard, first, count, points, lost in zip(
            *columns, strict=True
        ):
            dealt = [
                f"[{_CARDS[a]}, {_CARDS[b]}, {_CARDS[c]}]" if left else "null"
                for (a, b, c), left in zip(cards, lives, strict=True)
            ]
            scores = [f"{half / 2:g}" if left else "null" for half, left in zip(points, lives, strict=True)]
            turns = [_TURNS[code] for code in codes[first : first + count].tolist()]
            yield (
                f'{{"seed": {chunk.seed}, "game": {game}, "number": {number}, '
                f'"agents": [{", ".join([labels[agent] for agent in agents])}]{house_rules}, "dealer": {dealer}, '
                f'"lives": [{", ".join([lives_texts[left] for left in lives])}], "hands": [{", ".join(dealt)}], '
                f'"upcard": {_CARDS[upcard]}, "turns": [{", ".join(turns)}], '
                f'"scores": [{", ".join(scores)}], "lost": {lost}}}\n'
            )
