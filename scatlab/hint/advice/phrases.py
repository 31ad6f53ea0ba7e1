"""Every word of the Hint's reasons and notes, and the checks on a translation of them."""

import json
import os
import re
from collections.abc import Iterator, Mapping
from difflib import get_close_matches

from scatlab.errors import ScatlabError, at, shown
from scatlab.files import PathLike, read_text, source_name
from scatlab.game.cards import Card, parse_card
from scatlab.game.rules import HOUSE_RULES

Phrases = Mapping[str, str]
MAX_FILE_BYTES = 1_000_000
_PLACEHOLDER = re.compile(r"\{[^{}]*\}")

# A reason is one or two of these. Each is a whole sentence, so that a translation can choose its own word order.
SENTENCES = {
    # A move with its cause.
    "knock": "Knock on {score}: your risk of losing a life is {knock_risk}% now, and {risk}% if you play on.",
    "knock_now": "Knock on {score}, before the others have time to improve.",
    "stock": "Draw from the stock: the {card} would not raise your {score}.",
    "take_31": "Take the {card}: it gives you 31.",
    "take_gain": "Take the {card} and throw the {throw}: that raises your score from {score} to {after}.",
    "throw_31": "Throw the {card}: that gives you 31.",
    "throw_gain": "Throw the {card}: that raises your score from {score} to {after}.",
    "throw_spare": "Throw the {card}: your other cards make your best score, {after}.",
    "near_miss": "The {level} level settles for a weaker move: {move}.",
    # The cause of a move that looks odd.
    "wait_risky": "Do not knock yet: your risk of losing a life is {knock_risk}% now, and {risk}% if you play on.",
    "wait_penalty": "Do not knock yet: if your {score} is the lowest hand, a knock costs you {penalty} lives, not one.",
    "wait_to_trap": "Wait on {score}: if someone else knocks with the lowest hand, they can lose {penalty} lives.",
    "for_31": "Play for 31: if you make it, each opponent loses a life.",
    "for_more": "The {card} would only give you {other_score}, and a draw may give you more.",
    "for_trips": "The {other} makes a pair, which could become three of a kind.",
    "builds": "The {other} gives you more to build on.",
    "starves": "The next player took the {taken}, so hold back the {other}.",
    "holds_back": "Hold back the {other}, which could help the next player.",
    "safer_suit": "The {throw} looks safer to give the next player than the {other}.",
    "take_feeds": "Taking the {card} means throwing the {other}, which could help the next player.",
    "draw_breaks": "You would have to keep a card from the stock, however bad.",
    "draw_feeds": "Your {score} is good, and a draw could turn up a card for the next player.",
    # The move that follows such a cause.
    "so_stock": "Draw from the stock.",
    "so_take": "Take the {card} and throw the {throw}, which leaves you {after}.",
    "so_throw": "Throw the {card}, although that leaves you {after}, not {other_score}.",
    "pat": "Stand pat on {score}.",
}

# The rules of the strategy card, which only `card.js` says.
CARD_SENTENCES = {
    "card_knock": "Knock: you have {score}, and {needed} is enough at this point in the hand.",
    "card_knock_last_life": "Knock: you have {score}, and on your last life {needed} is enough.",
    "card_take_31": SENTENCES["take_31"],
    "card_take": SENTENCES["take_gain"],
    "card_take_count": "Take the {card} and throw the {throw}: a high card or a pair gives you more to build on.",
    "card_stock": SENTENCES["stock"],
    "card_stock_small": "Draw from the stock: the {card} would gain you too little.",
    "card_stock_guard": "Draw from the stock: taking the {card} means throwing the next player’s suit.",
    "card_pat": "Stand pat on {score}: you would have to keep any card that you drew.",
    "card_throw_31": SENTENCES["throw_31"],
    "card_throw": SENTENCES["throw_spare"],
    "card_throw_count": "A high card or a pair is worth a few points now. Throw the {card}, which leaves you {after}.",
    "card_throw_guard": "The next player collects the suit of the {other}, so throw the {card} instead.",
    "card_wait": "You need {needed} to knock here.",
    "card_wait_for_31": "Do not knock: you are one card from 31.",
    "card_wait_wanted": "A knock would leave that card to the next player.",
    "card_hasty": "This easier level knocks too soon.",
    "card_lapse": "This easier level misses a better move, and draws.",
}

# These fill the placeholders of the sentences.
_WORDS = {
    "move_stock": "drawing from the stock",
    "move_take": "taking the {card}",
    "move_knock": "knocking",
    "move_pat": "standing pat",
    "move_throw": "throwing the {card}",
    "level_easy": "easy",
    "level_medium": "medium",
    "level_hard": "hard",
}

_SHARED_WORDS = {
    "rank_J": "J",
    "rank_Q": "Q",
    "rank_K": "K",
    "rank_A": "A",
    "half_point": "{whole}.5",
    "two_sentences": "{first} {second}",
}

_NOTE = {
    "note": (
        "The Hint was not calibrated for {table}. Its moves are legal, but may be weaker and its chances wrong; "
        "`scatlab calibrate` makes a model for these rules."
    ),
    "note_list": "{first}, {second}",
    "note_players": "{players} players",
}


def _rule_phrases() -> Iterator[tuple[str, str]]:
    """How a note names a house rule: in English, as it is typed after `--rule`."""
    for key, rule in HOUSE_RULES.items():
        if rule.kind == "whole":
            yield f"rule_{key}", f"{key}={{value}}"
            continue
        for choice in rule.choices or (False, True):
            value = str(rule.write(choice)).lower()
            yield f"rule_{key}_{value}", f"{key}={value}"


CARD_ENGLISH: Phrases = CARD_SENTENCES | _SHARED_WORDS
ENGLISH: Phrases = SENTENCES | _WORDS | _SHARED_WORDS | _NOTE | dict(_rule_phrases()) | CARD_SENTENCES
# Every translation for 0.2.0 has this phrase.
RETIRED_PHRASE = "close_call"
OUTDATED = (
    "these phrases are for the longer reasons of scatlab 0.2.0. Get today’s phrases.en.json from "
    "`scatlab hint export`, and translate that"
)


def _check_text(name: str, text: object) -> None:
    if not isinstance(text, str):
        raise ScatlabError(f"phrase '{name}' must be text")
    needed = _PLACEHOLDER.findall(ENGLISH[name])
    found = _PLACEHOLDER.findall(text)
    english = f"In English it is: {ENGLISH[name]}"
    for placeholder in found:
        if placeholder not in needed:
            raise ScatlabError(f"phrase '{name}' cannot use the placeholder {placeholder}. {english}")
    for placeholder in needed:
        if placeholder not in found:
            raise ScatlabError(f"phrase '{name}' lacks the placeholder {placeholder}. {english}")
    if re.search("[{}]", _PLACEHOLDER.sub("", text)):
        raise ScatlabError(f"phrase '{name}' has a brace that is not part of a placeholder. {english}")


def _checked(phrases: object) -> Phrases:
    """A translation must be whole, or a player would meet its gaps one day in the middle of a game."""
    if not isinstance(phrases, Mapping):
        raise ScatlabError("phrases must be a JSON object like the one in phrases.en.json")
    if RETIRED_PHRASE in phrases:
        raise ScatlabError(OUTDATED)
    for name in phrases:
        if name not in ENGLISH:
            nearest = get_close_matches(str(name), ENGLISH, n=1)
            suggestion = f". Did you mean '{nearest[0]}'?" if nearest else ""
            raise ScatlabError(f"unknown phrase {shown(name)}{suggestion}")
    for name, english in ENGLISH.items():
        if name in phrases:
            _check_text(name, phrases[name])
        elif name not in CARD_SENTENCES:
            raise ScatlabError(f"phrase '{name}' is missing. In English it is: {english}")
    return dict(phrases)


def load_phrases(source: Phrases | PathLike | None) -> Phrases:
    """Takes a translation, or its JSON file, or None for English."""
    if source is None:
        return ENGLISH
    if not isinstance(source, str | os.PathLike):
        return _checked(source)
    text = read_text(source, MAX_FILE_BYTES)
    with at(source_name(source)):
        try:
            phrases = json.loads(text)
        except (ValueError, RecursionError) as error:
            raise ScatlabError(f"not valid JSON: {error}") from None
        return _checked(phrases)


def move_in_words(move: str, top: Card | None) -> str:
    """A label for a move such as `throw 3D`, in English. `top` is the top discard, if it could be taken."""
    if move.startswith("throw "):
        return f"Throw {parse_card(move.removeprefix('throw ')).symbol}"
    if move == "take" and top:
        return f"Take {top.symbol}"
    return {"stock": "Draw from the stock", "knock": "Knock", "pat": "Stand pat"}[move]
