"""Hands and positions to and from their JSON forms."""

import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from difflib import SequenceMatcher
from functools import cache, lru_cache, partial
from itertools import chain
from math import isnan
from typing import TYPE_CHECKING, Annotated, Any, Literal, NoReturn

import msgspec
from msgspec.structs import asdict

from scatlab import values
from scatlab.errors import ScatlabError, shown, unknown
from scatlab.game.cards import BY_NAME, UNSEEN, Card, parse_card, parse_cards
from scatlab.game.partly_seen import PartlySeenHand
from scatlab.game.position import Position
from scatlab.game.public import ACTIONS, DRAWS, Drawn, PublicHand, Turn
from scatlab.game.referee import Hand, Result
from scatlab.game.rules import HOUSE_RULES, MAX_SEATS, Rules, parse_rules, read_lives, write_lives

_PUBLIC_KEYS = ("dealer", "lives", "upcard", "turns")
_NOTE_KEYS = ("rules", "note", "seed", "game", "number", "agents")
_RECORD_KEYS = (*_PUBLIC_KEYS, "hands")
_OPTIONAL_RECORD_KEYS = (*_NOTE_KEYS, "scores", "lost")
if TYPE_CHECKING:
    _CardName = str
else:
    _CardName = Literal[tuple(BY_NAME)]
_CARD_OR_NONE: dict[str | None, Card | None] = dict([(None, None), *BY_NAME.items()])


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


def _list(found: dict[str, Any], name: str) -> Sequence[Any]:
    listed = found[name]
    if not isinstance(listed, (list, tuple)):
        raise ScatlabError(f"'{name}' must be a list, not {shown(listed)}")
    return listed


def _numbers(found: dict[str, Any], name: str) -> list[Any]:
    """The list, with any numbers that were written as text read."""
    return [
        values.number(item, f"each of '{name}'", 0, 31) if isinstance(item, str) else item
        for item in _list(found, name)
    ]


def _is_hidden(text: object) -> bool:
    return isinstance(text, str) and text.strip() == UNSEEN.symbol


def _logged_card(text: object) -> Card:
    return UNSEEN if _is_hidden(text) else parse_card(text)


def _dealt(cards: Any) -> list[Card] | None:
    if cards is None:
        return None
    try:
        first, second, third = cards
        if type(cards) is list:
            return [BY_NAME[first], BY_NAME[second], BY_NAME[third]]
    except (KeyError, TypeError, ValueError):
        pass
    return parse_cards(cards, _logged_card)


def _seat(value: object, name: str) -> int:
    return values.whole(value, name, 0, MAX_SEATS - 1)


def _turn(data: object, read_card: Callable[[object], Card]) -> Turn:
    found = fields(data, "turn", ("seat", "action"), ("card", "throw"))
    action = values.choice(found["action"], "action", ACTIONS)
    card = found.get("card")
    throw = found.get("throw")
    if action not in DRAWS and (card, throw) != (None, None):
        raise ScatlabError(f"a {action} has no card or throw")
    return Turn(
        _seat(found["seat"], "seat"),
        action,
        None if card is None else read_card(card),
        None if throw is None else read_card(throw),
    )


class _PlainTurn(msgspec.Struct, frozen=True, forbid_unknown_fields=True, gc=False):
    """A turn just as programs write it."""

    seat: Annotated[int, msgspec.Meta(ge=0, lt=MAX_SEATS)]
    action: Literal["stock", "take", "knock", "pat"]
    card: _CardName | None = None
    throw: _CardName | None = None


class PlainRecord(msgspec.Struct, forbid_unknown_fields=True, gc=False):
    """A record with only our keys, just as programs write them. msgspec reads it several times as fast as any other."""

    dealer: int
    lives: list[Any]
    hands: list[Any]
    upcard: _CardName
    turns: list[_PlainTurn]
    rules: Any = None
    note: Any = None
    seed: Any = None
    game: Any = None
    number: Any = None
    agents: Any = None
    scores: Any = None
    lost: Any = None


_PLAIN_TURNS = list[_PlainTurn]


@cache
def _plain_turn(turn: _PlainTurn) -> Turn:
    cards = _CARD_OR_NONE if turn.action in DRAWS else {None: None}
    return Turn(turn.seat, turn.action, cards[turn.card], cards[turn.throw])


def _turns(listed: Sequence[Any], read_turn: Callable[[object], Turn]) -> list[Turn]:
    with suppress(ValueError, KeyError):
        is_plain = listed and isinstance(listed[0], _PlainTurn)
        return list(map(_plain_turn, listed if is_plain else msgspec.convert(listed, _PLAIN_TURNS)))
    turns = []
    try:
        for data in listed:
            turns.append(read_turn(asdict(data) if isinstance(data, _PlainTurn) else data))
    except ScatlabError as error:
        raise ScatlabError(f"turn {len(turns) + 1}: {error}") from None
    return turns


def _public_part(
    found: dict[str, Any], read_turn: Callable[[object], Turn]
) -> tuple[Rules, list[int], int, Card, list[Turn]]:
    rules = parse_rules(found.get("rules"))
    lives = [read_lives(written, rules) for written in _list(found, "lives")]
    turns = _turns(_list(found, "turns"), read_turn)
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


def _known_part(data: object, kind: str, known: tuple[str, ...], ignored: set[str] | None) -> object:
    """Leaves out the keys of a game's own, such as a timestamp, and adds them to `ignored`, if that is given."""
    if ignored is None or not isinstance(data, dict | Mapping) or not data.keys() - known:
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


def _logged_by_seat(found: dict[str, Any], name: str, seats: int, read: Callable[[Any], Any]) -> list[Any]:
    """The `scores` or `lost` of a hand with hidden cards, with None for what the log does not say."""
    listed = [None] * seats if found.get(name) is None else _list(found, name)
    if len(listed) != seats:
        raise ScatlabError(f"there are {seats} seats in lives but {len(listed)} in {name}")
    return [None if item is None or _is_hidden(item) else read(item) for item in listed]


def _refuse_figures(found: dict[str, Any], name: str, right: list[Any]) -> NoReturn:
    raise ScatlabError(f"'{name}' is {shown(found[name])}, but the hand gives {right}".replace("None", "null"))


def _checked_result(hand: Hand, found: dict[str, Any]) -> Result:
    result = hand.result()
    for name, right in (("scores", result.scores), ("lost", result.lost)):
        if found.get(name) not in (None, right) and _numbers(found, name) != right:
            _refuse_figures(found, name, right)
    return result


def _partly_seen_result(hand: PartlySeenHand, found: dict[str, Any]) -> Result | None:
    seats = len(hand.lives)
    scores = _logged_by_seat(found, "scores", seats, lambda item: values.number(item, "each of 'scores'", 2, 31))
    lost = _logged_by_seat(found, "lost", seats, lambda item: values.whole(item, "each of 'lost'", 0, 3))
    result = hand.finish(scores, None if None in lost else lost)
    right_scores = [hand.score(seat) if lives else None for seat, lives in enumerate(hand.lives)]
    if any(logged not in (None, right) for logged, right in zip(scores, right_scores, strict=True)):
        _refuse_figures(found, "scores", [None if right is None or isnan(right) else right for right in right_scores])
    if result and any(logged not in (None, right) for logged, right in zip(lost, result.lost, strict=True)):
        _refuse_figures(found, "lost", result.lost)
    return result


def read_record(record: object, ignored: set[str] | None = None) -> tuple[dict[str, Any], Hand, Result | None]:
    """A record's fields by lower-case key, its hand played to the end, and the result if the record shows enough.

    Keys that are not ours are refused, or else left out and added to `ignored` if that is given.
    """
    if isinstance(record, PlainRecord):
        found = asdict(record)
    else:
        ours = _known_part(record, "record", _RECORD_KEYS + _OPTIONAL_RECORD_KEYS, ignored)
        found = fields(ours, "record", _RECORD_KEYS, _OPTIONAL_RECORD_KEYS)
    hides_a_draw = False

    def read_turn(data: object) -> Turn:
        nonlocal hides_a_draw
        turn = _turn(_known_part(data, "turn", Turn._fields, ignored), _logged_card)
        hides_a_draw |= turn.card is UNSEEN or turn.throw is UNSEEN
        return turn

    rules, lives, dealer, upcard, turns = _public_part(found, read_turn)
    hands = [_dealt(cards) for cards in _list(found, "hands")]
    hides_cards = hides_a_draw or UNSEEN in chain.from_iterable(filter(None, hands))
    hand = (PartlySeenHand if hides_cards else Hand)(rules, lives, dealer, hands, upcard)
    try:
        for turn in turns:
            hand.play(turn)
    except ScatlabError as error:
        raise ScatlabError(f"turn {len(hand.turns) + 1}: {error}") from None
    result = _partly_seen_result(hand, found) if isinstance(hand, PartlySeenHand) else _checked_result(hand, found)
    if found.get("agents") is not None and len(_list(found, "agents")) != len(lives):
        raise ScatlabError(f"there are {len(lives)} seats in lives but {len(found['agents'])} in agents")
    return found, hand, result


def referee_record(record: object) -> Hand:
    """Plays a record from its deal, and checks its `scores` and `lost` if it has them. Returns the finished hand."""
    return read_record(record)[1]


def read_position(data: object) -> Position:
    found = fields(data, "position", (*_PUBLIC_KEYS, "seat", "hand"), (*_NOTE_KEYS, "drawn"))
    rules, lives, dealer, upcard, turns = _public_part(found, partial(_turn, read_card=parse_card))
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
