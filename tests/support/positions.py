"""Positions from real tournaments, over table sizes and house rules."""

from dataclasses import replace
from functools import cache

import numpy as np

from scatlab.game.records import write_position
from scatlab.hint.net.layout import FIRST_OUTCOME, PARTS
from scatlab.hint.net.model import load_model
from scatlab.hint.net.weights import Weights
from tests.support.playing import decisions, records_of

EXAMPLE = {
    "dealer": 1,
    "lives": [3, 1],
    "upcard": "9S",
    "seat": 0,
    "hand": ["AS", "KS", "9S"],
    "turns": [
        {"seat": 0, "action": "take", "card": "9S", "throw": "4H"},
        {"seat": 1, "action": "stock", "throw": "2S"},
    ],
}
STRONG_TABLES = [(["hint"] * seats, {}) for seats in range(2, 10)]
ODD_TABLES = [
    (["hint", "tips", "random", "opponent-aware"], {"bus": True, "thirty_one": "knocker_pays"}),
    (["hint", "random", "tips"], {"pat": True, "throw_back": "any", "lives": 1, "tie_break": "high_card"}),
    (["hint", "suit-commit", "random", "hint"], {"pat": True, "throw_back": "none", "trips": 30.5, "lives": 8}),
    (["hint", "tips", "threshold"], {"trips": "none", "min_knock": 26, "first_round_knock": False, "turn_limit": 20}),
    (["hint", "tips", "hint"], {"first_knock": "shows", "thirty_one": "lowest"}),
    (["hint", *["threshold:knock=31"] * 8], {"min_knock": 30, "empty_stock": "showdown", "knock_penalty": 3}),
    (["hint", *["random"] * 8], {"min_knock": 30, "turn_limit": 90}),  # long hands, through rebuilt stocks
]


def table_decisions(agents, rules, count):
    """Up to `count` decisions, spread over many games: the position, the move made, and the agent that made it."""
    found = []
    for record in records_of(agents, 60, rules=rules, most=count // 2)[::2]:
        for hand, move in decisions(record):
            if len(found) == count:
                return found
            written = move if isinstance(move, str) else f"throw {move}"
            found.append((write_position(hand.position()), written, record["agents"][hand.seat]))
    return found


@cache
def all_decisions():
    return [each for agents, rules in STRONG_TABLES + ODD_TABLES for each in table_decisions(agents, rules, 750)]


def all_positions():
    return [position for position, _, _ in all_decisions()]


def confused_model(specialised=False, has_outcomes=False):
    """Random weights, large enough to overflow the first layer. Its odd moves need the rarest reasons."""
    model = load_model()
    chance = np.random.default_rng(1)
    network = model.network.copy()
    network["specialised"] = specialised or has_outcomes
    network["has_outcomes"] = has_outcomes
    for part in PARTS:
        for name in network[part].dtype.names:
            weights = network[part][name]
            if name.endswith("3") and not has_outcomes:
                weights = weights[..., :FIRST_OUTCOME]
            weights[:] = chance.normal(0, 400 if name.endswith("0") else 0.06, weights.shape)
    return replace(model, weights=Weights.of(network))
