"""What the browser is told about a game. A card that the player cannot see is `None`, and never leaves this module."""

from collections.abc import Iterable, Sequence
from typing import Any

from scatlab.game.cards import SUIT_NAMES, Card, score
from scatlab.game.public import ACTIONS, Turn
from scatlab.game.referee import Hand
from scatlab.game.rules import HOUSE_RULES, Rules, write_lives
from scatlab.game.settings import Setting
from scatlab.web import narration
from scatlab.web.game import Happening, TableGame
from scatlab.web.narration import Narrator
from scatlab.web.setups import PLAYER

Json = dict[str, Any]
PILE_DEPTH = 3  # how many discards peep out from the pile


def card_names(cards: Iterable[Card]) -> list[str]:
    """In the order that a player would hold them."""
    return [str(card) for card in sorted(cards, key=lambda card: (-card.suit, -card.rank))]


def _value_in_words(rule: Setting, value: Any) -> str:
    if rule.kind == "switch":
        return "On" if value else "Off"
    return rule.choices[value] if rule.kind == "choice" else f"{value:,}"


def _changes_in_words(rules: Rules) -> list[str]:
    """A line such as "Throwing back: Any card" for each rule that differs from the standard."""
    changed = [HOUSE_RULES[key] for key in rules.changes()]
    return [f"{rule.label}: {_value_in_words(rule, getattr(rules, rule.key))}" for rule in changed]


def rule_fields(start: Rules) -> list[Json]:
    """The house rules as the fields of a form, filled in with `start`."""
    form = []
    for key, value in start.as_dict().items():
        rule = HOUSE_RULES[key]
        field = rule.as_dict()
        field["value"] = value
        field["default_label"] = _value_in_words(rule, rule.default)
        if rule.kind == "whole":
            field["kind"] = "number"
        if rule.kind == "choice":
            field["choices"] = [str(choice) for choice in field["choices"]]
        form.append(field)
    return form


def _scored(cards: Sequence[Card], hand: Hand) -> Json:
    """Three cards with their score, the cards that make it, and what it is made in."""
    points = score(cards, hand.rules.trips)
    suited = [[card for card in cards if card.suit == suit] for suit in range(4)]
    counting = next((group for group in suited if sum(card.value for card in group) == points), None)
    return {
        "cards": card_names(cards),
        "score": points,
        "counting": card_names(counting or cards),
        "made_of": SUIT_NAMES[counting[0].suit] if counting else "three of a kind",
    }


def _latest_turn(hand: Hand, seat: int) -> Turn | None:
    """It has no throw yet if the seat is in the middle of it."""
    if hand.drawn and hand.seat == seat:
        return Turn(seat, hand.drawn.action, hand.drawn.card)
    return next((turn for turn in reversed(hand.turns) if turn.seat == seat), None)


def _seat(hand: Hand, seat: int) -> Json:
    """What anyone can see of a seat: its lives, the cards it was seen to take, and its latest turn."""
    known = list(hand.known[seat])
    held = len(hand.hands[seat])
    if hand.drawn and hand.seat == seat:
        held += 1
        if hand.drawn.action == "take":
            known.append(hand.drawn.card)
    latest = _latest_turn(hand, seat)
    return {
        "lives": write_lives(hand.lives[seat], hand.rules),
        "cards": [None] * (held - len(known)) + [str(card) for card in known],
        "action": latest.action if latest else None,
        "took": str(latest.card) if latest and latest.action == "take" else None,
        "threw": str(latest.throw) if latest and latest.throw is not None else None,
    }


def table(game: TableGame) -> Json:
    """The table at this moment, before any showdown."""
    hand = game.hand
    own = hand.hands[PLAYER]
    drawing = hand.drawn.action if hand.drawn else None
    drawn = str(hand.drawn.card) if hand.drawn and hand.seat == PLAYER else None
    pile = hand.pile[:-1] if drawing == "take" else hand.pile
    return {
        "number": len(game.hands),
        "dealer": hand.dealer,
        "turn": None if hand.ending else hand.seat,
        "turns": len(hand.turns),
        "knocker": hand.knocker,
        "stock": hand.stock_size - (drawing == "stock"),
        "pile": [str(card) for card in pile[-PILE_DEPTH:]],
        "seats": [_seat(hand, seat) for seat in range(len(hand.lives))],
        "own": {**_scored(own, hand), "drawn": drawn} if own else None,
    }


def step(game: TableGame, event: Happening) -> Json:
    """An event for the page to animate, with the table just after it."""
    hand = game.hand
    text = Narrator(game.setup.names).event(hand, event)
    if event.kind == "throw" and hand.turns[-1].action == "stock" and len(hand.pile) == 1:
        text += " The discards are shuffled into a new stock."
    card = str(event.card) if event.card else None
    return {"kind": event.kind, "seat": event.seat, "card": card, "text": text, "table": table(game)}


def _choice(why_not: str | None) -> Json:
    return {"why_not": narration.sentence(why_not) if why_not else None}


def _choices(hand: Hand) -> Json:
    """Each move of the player's with the referee's reason against it, if any, and what each throw would leave."""
    choices = {action: _choice(hand.why_not(action)) for action in ACTIONS if action != "pat" or hand.rules.pat}
    held = list(hand.hands[PLAYER])
    if hand.drawn:
        held.append(hand.drawn.card)
    for card in held:
        choice = _choice(hand.why_not_throw(card))
        if hand.drawn:
            choice["leaves"] = score([kept for kept in held if kept != card], hand.rules.trips)
        choices[f"throw {card}"] = choice
    return choices


def _showdown(hand: Hand, narrator: Narrator) -> Json:
    result = hand.result()
    rows = [
        {
            "seat": seat,
            **_scored(cards, hand),
            "lost": result.lost[seat],
            "lives": write_lives(result.lives_after[seat], hand.rules),
            "remark": narration.remark(hand, result, seat),
        }
        for seat, cards in enumerate(hand.hands)
        if cards
    ]
    return {
        "ending": hand.ending,
        "headline": narrator.headline(hand, result),
        "summary": narrator.summary(hand, result),
        "rows": sorted(rows, key=lambda row: (-row["score"], row["lost"])),
    }


def _outcome(game: TableGame) -> Json:
    """Seats that went out in the same hand share a place."""
    lives = game.lives
    played = [sum(hand.lives[seat] > 0 for hand in game.hands) for seat in range(len(lives))]
    lasted = [hands + (left > 0) for hands, left in zip(played, lives, strict=True)]
    standings = [
        {"seat": seat, "place": 1 + sum(other > own for other in lasted), "hands": played[seat]}
        for seat, own in enumerate(lasted)
    ]
    standings.sort(key=lambda row: row["place"])
    winner = standings[0]["seat"]
    headline = Narrator(game.setup.names).winner(winner)
    return {"winner": winner, "headline": headline, "standings": standings}


def state(game: TableGame) -> Json:
    """All that the page needs to show a game that waits for the player."""
    hand = game.hand
    narrator = Narrator(game.setup.names)
    return {
        "counter": game.counter,
        "setup": game.setup.write(with_seed=game.over),
        "names": game.setup.names,
        "house_rules": _changes_in_words(game.setup.rules),
        "full_lives": game.setup.rules.lives,
        "out": not game.lives[PLAYER],
        "finished_hands": len(game.finished_hands),
        "table": table(game),
        "history": [narrator.turn(hand, turn) for turn in hand.turns],
        "choices": None if hand.ending else _choices(hand),
        "showdown": _showdown(hand, narrator) if hand.ending else None,
        "outcome": _outcome(game) if game.over else None,
    }


def listing(game: TableGame) -> Json:
    """An entry in the list of saved games. A game that is not over has no `result` and no `place`."""
    entry = {
        "name": game.setup.name,
        "players": len(game.lives),
        "opponents": game.setup.opponents,
        "house_rules": _changes_in_words(game.setup.rules),
        "number": len(game.hands),
        "hands_played": sum(hand.lives[PLAYER] > 0 for hand in game.hands),
        "lives": write_lives(game.lives[PLAYER], game.setup.rules),
        "result": None,
        "place": None,
    }
    if game.over:
        outcome = _outcome(game)
        entry["result"] = outcome["headline"]
        entry["place"] = next(row["place"] for row in outcome["standings"] if row["seat"] == PLAYER)
    return entry
