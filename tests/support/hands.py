"""Records written briefly: a turn is "knock", "pat", "take CARD THROW" or "stock CARD THROW"."""

from scatlab.game.cards import DECK
from scatlab.game.records import referee_record


def record(hands, *turns, upcard="2D", dealer=None, lives=None, seats=None, **rules):
    """By default the last seat deals, all have full lives, and turns go round in order. A seat that is out is None."""
    lives = lives or [rules.get("lives", 3) if hand else 0 for hand in hands]
    dealer = len(hands) - 1 if dealer is None else dealer
    order = [seat % len(hands) for seat in range(dealer + 1, dealer + 1 + len(hands)) if hands[seat % len(hands)]]
    seats = seats or [order[number % len(order)] for number in range(len(turns))]
    return {
        "rules": rules,
        "dealer": dealer,
        "lives": lives,
        "hands": [hand and hand.split() for hand in hands],
        "upcard": upcard,
        "turns": [
            {"seat": seat, **dict(zip(("action", "card", "throw"), turn.split(), strict=False))}
            for seat, turn in zip(seats, turns, strict=True)
        ],
    }


def played(*hands_and_turns, **options):
    return referee_record(record(*hands_and_turns, **options))


def idle_turns(hands, count, upcard="2D"):
    """Turns that each throw the card just drawn, through a first stock and then through rebuilt ones."""
    held = " ".join(hand for hand in hands if hand).split()
    stock = [str(card) for card in DECK if str(card) not in [*held, upcard]]
    pile = [upcard]
    turns = []
    for _ in range(count):
        pile.append(stock.pop())
        turns.append(f"stock {pile[-1]} {pile[-1]}")
        if not stock:
            stock = pile[:-1]
            pile = pile[-1:]
    return turns
