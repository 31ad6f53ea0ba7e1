"""Puts facts into words, using nothing but the phrases. `js/hint/phrases.mjs` does the same for the export."""

from collections.abc import Iterable, Mapping
from functools import reduce
from typing import Any

from scatlab.game.cards import BY_NAME, SUIT_SYMBOLS
from scatlab.hint.advice.phrases import Phrases

Facts = dict[str, Any]


class _Placeholders:
    """What `str.format_map` asks for the words of each placeholder."""

    def __init__(self, facts: Facts, phrases: Phrases) -> None:
        self.facts = facts
        self.phrases = phrases

    def __getitem__(self, name: str) -> str:
        value = self.facts[name]
        if isinstance(value, str):
            return self.card(value)
        if value % 1:
            return self.phrases["half_point"].format(whole=int(value))
        return str(value)

    def card(self, name: str) -> str:
        rank = name[0].replace("T", "10")
        return self.phrases.get(f"rank_{rank}", rank) + SUIT_SYMBOLS[BY_NAME[name].suit]


def _joined(texts: Iterable[str], pattern: str) -> str:
    return reduce(lambda first, second: pattern.format(first=first, second=second), texts)


def word_reason(facts: Facts, phrases: Phrases) -> str:
    placeholders = _Placeholders(facts, phrases)
    sentences = [phrases[name].format_map(placeholders) for name in facts["sentences"]]
    return _joined(sentences, phrases["two_sentences"])


def word_note(rules: Mapping[str, Any], players: int | None, phrases: Phrases) -> str | None:
    """Says that the model was not calibrated for these house rules, nor for so many players if they are given."""
    items = []
    for key, value in rules.items():
        phrase = phrases.get(f"rule_{key}")
        if phrase is None:
            phrase = phrases[f"rule_{key}_{str(value).lower()}"]
        items.append(phrase.format(value=value))
    if players:
        items.append(phrases["note_players"].format(players=players))
    if not items:
        return None
    return phrases["note"].format(table=_joined(items, phrases["note_list"]))
