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

# A reason is one or more of these. Each is a whole sentence, so that a translation can choose its own word order.
SENTENCES = {
    # The move.
    "knock": "Knock: {score} is safe {odds}.",
    "knock_early": "Knock: {score} this early is safe {odds}.",
    "pat": "Stand pat on {score}.",
    "stock": (
        "Draw from the stock: the {card} would not raise your {score}, "
        "but {outs} of the {unseen} cards you might draw would."
    ),
    "stock_stuck": "Draw from the stock: neither the {card} nor any card you might draw would raise your {score}.",
    "stock_over_take": "Draw from the stock, although the {card} would take you from {score} to {other_score}.",
    "take_31": "Take the {card}: it gives you 31, so {prize}.",
    "take_trips": "Take the {card} and throw the {throw}: three of a kind raises your score from {score} to {after}.",
    "take_gain": "Take the {card} and throw the {throw}: that raises your score from {score} to {after}.",
    "take_level": "Take the {card} and throw the {throw}: your score stays {score}.",
    "take_loss": "Take the {card} and throw the {throw}, although your score drops from {score} to {after}.",
    "take_back": "Take the {card} and throw it back: your score stays {score}.",
    "throw_31": "Throw the {card}: that gives you 31, so {prize}.",
    "throw_trips": "Throw the {card}: three of a kind raises your score from {score} to {after}.",
    "throw_gain": "Throw the {card}: that raises your score from {score} to {after}.",
    "throw_level": "Throw the {card}: your score stays {score}.",
    "throw_back": "Throw the {card}: it would not raise your {score}.",
    "throw_forced": "Throw the {card}: you must give up a card, and no throw leaves more than {after}.",
    "throw_less": "Throw the {card}, although that leaves you {after} when you could have {other_score}.",
    "near_miss": "The {level} level settles for a weaker move: {move}.",
    # Points that the move passes up.
    "passes_take": "Taking the {card} would make it {other_score}.",
    "passes_throw": "Throwing the {other} instead would leave you {other_score}.",
    # What the move is for.
    "for_31": "You are playing for 31: {outs_31} of the {unseen} cards you might draw would make it, and then {prize}.",
    "for_more": (
        "You are playing for more: {better_outs} of the {unseen} cards you might draw would beat {other_score}."
    ),
    "for_trips": "You keep a pair: {target_outs} of the {unseen} cards you might draw would give you three of a kind.",
    "for_target": (
        "You are playing for {target} or more: {target_outs} of the {unseen} cards you might draw would get you there, "
        "against {other_outs} otherwise."
    ),
    "builds": "You keep the higher {other} to build on.",
    "wins_ties": "The higher {other} counts for you if you tie for lowest.",
    "starves": "That keeps the {other} from the next player, who took the {taken}.",
    "holds_back": "That way the next player does not get the higher {other}.",
    "unwanted": "The next player did not want the {refused}, which is of the same suit.",
    "contested": "You move away from the suit of the {taken}, which another player took.",
    "hides_card": "Everyone saw you take the {throw}, so without it they know less of your hand.",
    "looks_strong": "Everyone sees you collect that suit, so throwing one of it makes your hand look stronger.",
    "hides_suit": "Throwing a suit that you still hold makes it look as if you do not want it.",
    "feints": "Taking it makes the others think that you collect its suit.",
    "take_feeds": "After that take you would throw the {other} to the next player, who took the {taken}.",
    "take_hands_on": "After that take the next player could have your {other}.",
    "take_shows": "A take would show everyone what you collect.",
    "no_time": "Taking the {card} would make it {other_score}, but would give the others time to catch up.",
    "shows_at_once": "Hands are shown at once, so nobody else gets a turn.",
    "few_outs": "Only {outs} of the {unseen} cards you might draw would raise your {score}.",
    "no_outs": "No card you might draw would raise your {score}.",
    "draw_breaks": "After a draw you would have to give up one of your cards.",
    "no_new_card": "That way you cannot draw a card that the next player needs and have to hand it on.",
    # Why not knock.
    "last_turn": "Someone has knocked, so this is your last turn.",
    "no_knock_yet": "The house rules do not let you knock yet.",
    "wait_risky": "A knock on {score} would be safe {odds}, which is too risky.",
    "wait_last_life": "A knock on {score} would be safe {odds}, which is too risky on your last life.",
    "wait_or_out": "A knock on {score} would be safe {odds}, which is too risky when a failed knock can put you out.",
    "wait_for_31": (
        "A knock on {score} would be safe {odds}, but you are playing for 31: "
        "{outs_31} of the {unseen} cards you might draw would make it, and then {prize}."
    ),
    "wait_to_trap": (
        "A knock on {score} would be safe {odds}, but if you wait, "
        "another player may knock, fail and lose {penalty} lives."
    ),
    "wait_for_more": "A knock on {score} would be safe {odds}, but would give up your chance to improve.",
    "close_call": "It is a close call: {runner_up} is about as good.",
}

# These fill the placeholders of the sentences.
_WORDS = {
    "move_stock": "drawing from the stock",
    "move_take": "taking the {card}",
    "move_knock": "knocking",
    "move_pat": "standing pat",
    "move_throw": "throwing the {card}",
    "odds_nearly_always": "nearly every time",
    "odds_in_twenty": "about 19 times in 20",
    "odds_in_ten": "about {times} times in 10",
    "odds_seldom": "1 time in 10 or less",
    "prize_others": "everyone else loses a life",
    "prize_knocker_pays": "the knocker loses {penalty} lives, and anyone else loses one",
    "prize_lowest": "the lowest of the other hands loses a life",
    "level_easy": "easy",
    "level_medium": "medium",
    "level_hard": "hard",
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


ENGLISH: Phrases = SENTENCES | _WORDS | _NOTE | dict(_rule_phrases())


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
    for name in phrases:
        if name not in ENGLISH:
            nearest = get_close_matches(str(name), ENGLISH, n=1)
            suggestion = f". Did you mean '{nearest[0]}'?" if nearest else ""
            raise ScatlabError(f"unknown phrase {shown(name)}{suggestion}")
    for name, english in ENGLISH.items():
        if name not in phrases:
            raise ScatlabError(f"phrase '{name}' is missing. In English it is: {english}")
        _check_text(name, phrases[name])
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
