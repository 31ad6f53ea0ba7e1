"""Hands and positions to and from their JSON forms."""

import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from difflib import SequenceMatcher
from functools import lru_cache
from itertools import chain
from typing import TYPE_CHECKING, Annotated, Any, Literal

import msgspec
from msgspec.structs import asdict, astuple

from scatlab import values
from scatlab.errors import ScatlabError, shown, unknown
from scatlab.game.cards import BY_NAME, UNSEEN, Card, parse_card, parse_cards
from scatlab.game.partly_seen import PartlySeenHand
from scatlab.game.position import Position
from scatlab.game.public import ACTIONS, DRAWS, Drawn, PublicHand, Turn
from scatlab.game.referee import Hand, Result
from scatlab.game.rules import HOUSE_RULES, MAX_SEATS, parse_rules, read_lives, write_lives

_PUBLIC_KEYS = ("dealer", "lives", "upcard", "turns")
_NOTE_KEYS = ("rules", "note", "seed", "game", "number", "agents")
_RECORD_KEYS = (*_PUBLIC_KEYS, "hands")
_OPTIONAL_RECORD_KEYS = (*_NOTE_KEYS, "scores", "lost")
_HIDDEN = UNSEEN.symbol
_IN_A_RECORD: dict[Any, Any] = {**BY_NAME, _HIDDEN: UNSEEN, None: None}
_card_in_a_record = _IN_A_RECORD.__getitem__
_IN_A_POSITION = {**_IN_A_RECORD, _HIDDEN: None}
_Seat = Annotated[int, msgspec.Meta(ge=0, lt=MAX_SEATS)]
if TYPE_CHECKING:
    _CardName = str
else:
    _CardName = Literal[tuple(BY_NAME)]


class _WrittenTurn(msgspec.Struct, forbid_unknown_fields=True, gc=False):
    seat: _Seat
    action: Literal["stock", "take", "knock", "pat"]
    card: _CardName | None = None
    throw: _CardName | None = None


class WrittenRecord(msgspec.Struct, forbid_unknown_fields=True, gc=False):
    """A record just as programs write it, which msgspec reads quickly. Any other is first tidied into this form."""

    dealer: _Seat
    lives: list[Any]
    hands: list[list[_CardName] | None]
    upcard: str
    turns: list[_WrittenTurn]
    rules: Any = None
    note: Any = None
    seed: Any = None
    game: Any = None
    number: Any = None
    agents: list[Any] | None = None
    scores: list[Any] | None = None
    lost: list[Any] | None = None


class _PartlySeenRecord(WrittenRecord):
    """One that has "??" among its cards."""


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


def _is_hidden(text: object) -> bool:
    return isinstance(text, str) and text.strip() == _HIDDEN


def _logged_card(text: object) -> Card:
    return UNSEEN if _is_hidden(text) else parse_card(text)


def _seat(value: object, name: str) -> int:
    return values.whole(value, name, 0, MAX_SEATS - 1)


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


def _tidied_turn(data: object) -> _WrittenTurn:
    found = fields(data, "turn", ("seat", "action"), ("card", "throw"))
    action: Any = values.choice(found["action"], "action", ACTIONS)
    cards = [None if found.get(key) is None else str(_logged_card(found[key])) for key in ("card", "throw")]
    return _WrittenTurn(_seat(found["seat"], "seat"), action, *cards)


def _tidied_turns(listed: list[Any], ignored: set[str] | None = None) -> list[_WrittenTurn]:
    with suppress(ValueError):
        return msgspec.convert(listed, list[_WrittenTurn])
    turns = []
    try:
        for data in listed:
            turns.append(_tidied_turn(_known_part(data, "turn", Turn._fields, ignored)))
    except ScatlabError as error:
        raise ScatlabError(f"turn {len(turns) + 1}: {error}") from None
    return turns


def _tidied(data: object, ignored: set[str] | None) -> WrittenRecord:
    ours = _known_part(data, "record", _RECORD_KEYS + _OPTIONAL_RECORD_KEYS, ignored)
    found = fields(ours, "record", _RECORD_KEYS, _OPTIONAL_RECORD_KEYS)
    with suppress(ValueError):
        return msgspec.convert(found, WrittenRecord)
    for name in ("lives", "turns", "hands", "agents", "scores", "lost"):
        if found.get(name) is not None:
            found[name] = _list(found, name)
    found["turns"] = _tidied_turns(found["turns"], ignored)
    found["dealer"] = _seat(found["dealer"], "dealer")
    found["hands"] = [
        None if cards is None else list(map(str, parse_cards(cards, _logged_card))) for cards in found["hands"]
    ]
    cards = chain(*filter(None, found["hands"]), (turn.card for turn in found["turns"]))
    return _PartlySeenRecord(**found) if _HIDDEN in cards else WrittenRecord(**found)


def _turns(written: list[_WrittenTurn], cards: dict[Any, Any]) -> list[Turn]:
    new = tuple.__new__  # which takes half the time of Turn(...)
    return [new(Turn, (turn.seat, turn.action, cards[turn.card], cards[turn.throw])) for turn in written]


def _check_figures(name: str, logged: list[Any], right: list[Any]) -> None:
    """A figure may be written as text."""
    read = [values.number(item, f"each of '{name}'", 0, 31) if isinstance(item, str) else item for item in logged]
    if read != right:
        raise ScatlabError(f"'{name}' is {shown(logged)}, but the hand gives {right}".replace("None", "null"))


def _checked_result(hand: Hand, record: WrittenRecord) -> Result:
    result = hand.result()
    if record.scores is not None and record.scores != result.scores:
        _check_figures("scores", record.scores, result.scores)
    if record.lost is not None and record.lost != result.lost:
        _check_figures("lost", record.lost, result.lost)
    return result


def _shown_figures(name: str, logged: list[Any] | None, seats: int, read: Callable[[Any], Any]) -> list[Any]:
    """The `scores` or `lost` of a hand with hidden cards, with None for what the log does not say."""
    if logged is not None and len(logged) != seats:
        raise ScatlabError(f"there are {seats} seats in lives but {len(logged)} in {name}")
    return [None if item is None or _is_hidden(item) else read(item) for item in logged or [None] * seats]


def _partly_seen_result(hand: PartlySeenHand, record: WrittenRecord) -> Result | None:
    seats = len(hand.lives)
    scores = _shown_figures("scores", record.scores, seats, lambda item: values.number(item, "each of 'scores'", 2, 31))
    lost = _shown_figures("lost", record.lost, seats, lambda item: values.whole(item, "each of 'lost'", 0, 3))
    result = hand.finish(scores, None if None in lost else lost)
    checks = ("scores", scores, hand.known_scores()), ("lost", lost, result.lost if result else lost)
    for name, logged, right in checks:
        filled = [known if item is None else item for item, known in zip(logged, right, strict=True)]
        _check_figures(name, filled, right)
    return result


def read_record(data: object, ignored: set[str] | None = None) -> tuple[WrittenRecord, Hand, Result | None]:
    """A record, its hand played to the end, and the result if the record shows enough.

    Keys that are not ours are refused, or else left out and added to `ignored` if that is given.
    """
    record = data if isinstance(data, WrittenRecord) else _tidied(data, ignored)
    rules = parse_rules(record.rules)
    lives = [read_lives(written, rules) for written in record.lives]
    hands = [None if names is None else tuple(map(_card_in_a_record, names)) for names in record.hands]
    referee = PartlySeenHand if isinstance(record, _PartlySeenRecord) else Hand
    hand = referee(rules, lives, record.dealer, hands, parse_card(record.upcard))
    try:
        hand.play_all(_turns(record.turns, _IN_A_RECORD))
    except ScatlabError as error:
        raise ScatlabError(f"turn {len(hand.turns) + 1}: {error}") from None
    result = _partly_seen_result(hand, record) if isinstance(hand, PartlySeenHand) else _checked_result(hand, record)
    if record.agents is not None and len(record.agents) != len(lives):
        raise ScatlabError(f"there are {len(lives)} seats in lives but {len(record.agents)} in agents")
    return record, hand, result


def _fuller(one: Any, other: Any) -> Any:
    """What two records of one hand say together, of a list, a turn or a single value. Raises if they disagree."""
    if one is None or _is_hidden(one):
        return other
    if other is None or _is_hidden(other) or one == other:
        return one
    if isinstance(one, list):
        return [_fuller(*pair) for pair in zip(one, other, strict=True)]
    if isinstance(one, _WrittenTurn):
        return _WrittenTurn(*_fuller(list(astuple(one)), list(astuple(other))))
    raise ValueError


def _fuller_cards(one: list[str] | None, other: list[str] | None) -> list[str] | None:
    """One seat's cards, which two logs may list in different orders."""
    if one is None or other is None:
        return None
    seen = [card for card in dict.fromkeys(one + other) if card != _HIDDEN]
    return seen + [_HIDDEN] * (3 - len(seen))


def merged_record(one: WrittenRecord, other: WrittenRecord) -> WrittenRecord | None:
    """All that two players' records of one hand show, or None if they cannot be of the same hand."""
    both = asdict(one)
    try:
        both["hands"] = list(map(_fuller_cards, one.hands, other.hands))
        both["turns"] = [asdict(turn) for turn in _fuller(one.turns, other.turns)]
        both["scores"] = _fuller(one.scores, other.scores)
        both["lost"] = _fuller(one.lost, other.lost)
        return read_record(both)[0]
    except ValueError:
        return None


def referee_record(record: object) -> Hand:
    """Plays a record from its deal, and checks its `scores` and `lost` if it has them. Returns the finished hand."""
    return read_record(record)[1]


def read_position(data: object) -> Position:
    found = fields(data, "position", (*_PUBLIC_KEYS, "seat", "hand"), (*_NOTE_KEYS, "drawn"))
    rules = parse_rules(found.get("rules"))
    lives = [read_lives(written, rules) for written in _list(found, "lives")]
    turns = _turns(_tidied_turns(_list(found, "turns")), _IN_A_POSITION)
    dealer = _seat(found["dealer"], "dealer")
    upcard = parse_card(found["upcard"])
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
