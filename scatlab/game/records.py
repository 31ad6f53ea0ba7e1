"""Hands and positions to and from their JSON forms."""

import re
from collections.abc import Mapping
from difflib import SequenceMatcher
from functools import lru_cache
from typing import Any

from scatlab import values
from scatlab.errors import ScatlabError, at, shown, unknown
from scatlab.game.cards import BY_NAME, Card, parse_card, parse_cards
from scatlab.game.position import Position
from scatlab.game.public import ACTIONS, DRAWS, Drawn, PublicHand, Turn
from scatlab.game.referee import Hand
from scatlab.game.rules import HOUSE_RULES, MAX_SEATS, Rules, parse_rules, read_lives, write_lives

_PUBLIC_KEYS = ("dealer", "lives", "upcard", "turns")
_NOTE_KEYS = ("rules", "note", "seed", "game", "number", "agents")
_RECORD_KEYS = (*_PUBLIC_KEYS, "hands")
_OPTIONAL_RECORD_KEYS = (*_NOTE_KEYS, "scores", "lost")
_CARD_OR_NONE: dict[str | None, Card | None] = dict([(None, None), *BY_NAME.items()])
# The keys of a turn as programs write it, by action.
_PLAIN_KEYS = {action: frozenset(Turn._fields if action in DRAWS else Turn._fields[:2]) for action in ACTIONS}


def fields(data: object, kind: str, required: tuple[str, ...], optional: tuple[str, ...] = ()) -> dict[str, Any]:
    """A JSON object's fields by lower-case key. An unknown key is refused: it is most often a misspelt known one."""
    if not isinstance(data, (dict, Mapping)):
        raise ScatlabError(f"a {kind} must be a JSON object, not {shown(data)}")
    allowed = required + optional
    found = dict(data)
    if found.keys() - allowed:
        found = values.keyed(data.items(), "key")
        for name in found:
            if name not in allowed:
                raise unknown(f"{kind} key", name, allowed)
    for name in required:
        if found.get(name) is None:
            raise ScatlabError(f"the {kind} has no '{name}'")
    return found


def _list(found: dict[str, Any], name: str) -> list[Any]:
    if not isinstance(found[name], (list, tuple)):
        raise ScatlabError(f"'{name}' must be a list, not {shown(found[name])}")
    return list(found[name])


def _numbers(found: dict[str, Any], name: str) -> list[Any]:
    """The list, with any numbers that were written as text read."""
    return [
        values.number(item, f"each of '{name}'", 0, 31) if isinstance(item, str) else item
        for item in _list(found, name)
    ]


def _seat(value: object, name: str) -> int:
    return values.whole(value, name, 0, MAX_SEATS - 1)


def _turn(data: object) -> Turn:
    found = fields(data, "turn", ("seat", "action"), ("card", "throw"))
    action = values.choice(found["action"], "action", ACTIONS)
    card = found.get("card")
    throw = found.get("throw")
    if action not in DRAWS and (card, throw) != (None, None):
        raise ScatlabError(f"a {action} has no card or throw")
    return Turn(
        _seat(found["seat"], "seat"),
        action,
        None if card is None else parse_card(card),
        None if throw is None else parse_card(throw),
    )


def _plain_turn(data: Any) -> Turn | None:
    """A turn just as programs write it, read five times as fast as by `_turn`: the Hint's stream reads little else."""
    try:
        seat = data["seat"]
        action = data["action"]
        if type(seat) is int and 0 <= seat < MAX_SEATS and _PLAIN_KEYS[action].issuperset(data):
            return Turn(seat, action, _CARD_OR_NONE[data.get("card")], _CARD_OR_NONE[data.get("throw")])
    except (LookupError, TypeError):
        pass
    return None


def _public_part(found: dict[str, Any]) -> tuple[Rules, list[int], int, Card, list[Turn]]:
    rules = parse_rules(found.get("rules"))
    lives = [read_lives(written, rules) for written in _list(found, "lives")]
    turns: list[Turn] = []
    for data in _list(found, "turns"):
        try:
            turns.append(_plain_turn(data) or _turn(data))
        except ScatlabError as error:
            raise ScatlabError(f"turn {len(turns) + 1}: {error}") from None
    return rules, lives, _seat(found["dealer"], "dealer"), parse_card(found["upcard"]), turns


@lru_cache(maxsize=1024)
def _misspelt(key: str, known: tuple[str, ...]) -> str | None:
    """The known key that `key` is a slip of the pen for. `dealr` and `up_card` are; `name` and `game_id` are not."""
    letters = re.sub(r"[\W_]", "", key)
    for name in known:
        close = abs(len(letters) - len(name)) <= 1 and SequenceMatcher(None, letters, name).ratio() >= 0.8
        if close or sorted(letters) == sorted(name) or (name == "rules" and letters.endswith(name)):
            return name
    return None


def _known_part(data: object, kind: str, known: tuple[str, ...], ignored: set[str]) -> object:
    """Leaves out the keys of a game's own, such as a timestamp, and adds them to `ignored`."""
    if not isinstance(data, Mapping) or not data.keys() - known:
        return data
    kept = {}
    for written, value in data.items():
        key = values.key(written)
        if key in known:
            kept[written] = value
        elif meant := _misspelt(key, known):
            raise ScatlabError(f"unknown {kind} key {shown(key)}. Did you mean '{meant}'?")
        elif kind == "record" and key in HOUSE_RULES:
            raise ScatlabError(f"the house rule '{key}' belongs inside the record's 'rules'")
        else:
            ignored.add(str(written))
    return kept


def record_fields(record: object, ignored: set[str] | None = None) -> dict[str, Any]:
    """Keys that are not ours are refused, or else left out and added to `ignored` if that is given."""
    if ignored is None:
        return fields(record, "record", _RECORD_KEYS, _OPTIONAL_RECORD_KEYS)
    found = record_fields(_known_part(record, "record", _RECORD_KEYS + _OPTIONAL_RECORD_KEYS, ignored))
    turns = []
    for number, turn in enumerate(_list(found, "turns"), 1):
        try:
            turns.append(_known_part(turn, "turn", Turn._fields, ignored))
        except ScatlabError as error:
            raise ScatlabError(f"turn {number}: {error}") from None
    return found | {"turns": turns}


def referee_record(record: object) -> Hand:
    """Plays a record from its deal, and checks its `scores` and `lost` if it has them. Returns the finished hand."""
    found = record_fields(record)
    rules, lives, dealer, upcard, turns = _public_part(found)
    hands = [None if cards is None else parse_cards(cards) for cards in _list(found, "hands")]
    hand = Hand(rules, lives, dealer, hands, upcard)
    for number, turn in enumerate(turns, 1):
        with at(f"turn {number}"):
            hand.play(turn)
    result = hand.result()
    for name, right in (("scores", result.scores), ("lost", result.lost)):
        if found.get(name) is not None and _numbers(found, name) != right:
            raise ScatlabError(f"'{name}' is {shown(found[name])}, but the hand gives {right}".replace("None", "null"))
    if found.get("agents") is not None and len(_list(found, "agents")) != len(lives):
        raise ScatlabError(f"there are {len(lives)} seats in lives but {len(found['agents'])} in agents")
    return hand


def read_position(data: object) -> Position:
    found = fields(data, "position", (*_PUBLIC_KEYS, "seat", "hand"), (*_NOTE_KEYS, "drawn"))
    rules, lives, dealer, upcard, turns = _public_part(found)
    drawn = None
    if found.get("drawn") is not None:
        draw = fields(found["drawn"], "draw", ("action", "card"))
        drawn = Drawn(values.choice(draw["action"], "draw", DRAWS), parse_card(draw["card"]))
    seat = _seat(found["seat"], "seat")
    return Position(rules, lives, dealer, upcard, turns, seat, parse_cards(found["hand"]), drawn)


def write_turn(turn: Turn) -> dict[str, Any]:
    cards = {name: str(card) for name, card in (("card", turn.card), ("throw", turn.throw)) if card is not None}
    return {"seat": turn.seat, "action": turn.action, **cards}


def _write_public(hand: PublicHand) -> dict[str, Any]:
    changes = hand.rules.changes()
    return {
        **({"rules": changes} if changes else {}),
        "dealer": hand.dealer,
        "lives": [write_lives(lives, hand.rules) for lives in hand.lives],
        "upcard": str(hand.upcard),
        "turns": [write_turn(turn) for turn in hand.turns],
    }


def write_record(hand: Hand) -> dict[str, Any]:
    """A finished hand as a record, without `seed`, `game`, `number` and `agents`."""
    result = hand.result()
    hands = [[str(card) for card in cards] or None for cards in hand.dealt]
    return {**_write_public(hand), "hands": hands, "scores": result.scores, "lost": result.lost}


def write_position(position: Position) -> dict[str, Any]:
    data = {**_write_public(position), "seat": position.seat, "hand": [str(card) for card in position.hand]}
    if position.drawn:
        data["drawn"] = {"action": position.drawn.action, "card": str(position.drawn.card)}
    return data
