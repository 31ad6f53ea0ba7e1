"""`threshold` as a program that speaks the stream, with nothing from scatlab."""

import json
import sys

RANKS = "23456789TJQKA"
SUITS = "CDHS"
VALUES = dict(zip(RANKS, [2, 3, 4, 5, 6, 7, 8, 9, 10, 10, 10, 10, 11], strict=True))


def score(cards, rules):
    if rules["trips"] != "none" and len({card[0] for card in cards}) == 1:
        return rules["trips"]
    return max(sum(VALUES[card[0]] for card in cards if card[1] == suit) for suit in SUITS)


def move(hand, turns, upcard, seat, rules, drawn=None, **_):
    top = [upcard, *(turn["throw"] for turn in turns if "throw" in turn)][-1]
    cards = [*hand, drawn["card"] if drawn else top]
    kept = {card: score(set(cards) - {card}, rules) for card in cards}
    if drawn:
        throws = cards if rules["throw_back"] in ("any", drawn["action"]) else hand
        return "throw " + min(throws, key=lambda card: (-kept[card], RANKS.index(card[0]), card[1]))
    has_knocker = any(turn["action"] == "knock" for turn in turns)
    may_knock = not has_knocker and (rules["first_round_knock"] or any(turn["seat"] == seat for turn in turns))
    if may_knock and kept[top] >= max(27, rules["min_knock"]):
        return "knock"
    if max(kept.values()) > kept[top]:
        return "take"
    return "pat" if has_knocker and rules["pat"] and rules["throw_back"] == "none" else "stock"


if __name__ == "__main__":
    for line in sys.stdin:
        print(json.dumps({"move": move(**json.loads(line))}), flush=True)
