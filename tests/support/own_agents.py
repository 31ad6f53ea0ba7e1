"""Users' agents in each form. Most are `threshold` written straight from the rules: the built-in agent's slow twins."""

import shlex
import sys
from pathlib import Path

import numpy as np

import scatlab

# A busy machine may take long to start a process.
JAVASCRIPT = f"{Path(__file__).with_name('own_agents.mjs')}:threshold:timeout=100"
PROGRAM = f"exec:timeout=100 {shlex.join([sys.executable, '-S', str(Path(__file__).with_name('own_program.py'))])}"


def plain(view, knock=27):
    if view.drawn:
        return min(view.throws, key=lambda card: (-view.score_without(card), card))
    if "knock" in view.actions and view.score >= knock:
        return "knock"
    if max(view.score_without(card) for card in view.hand) > view.score:
        return "take"
    return "pat" if "pat" in view.actions and view.rules.throw_back == "none" else "stock"


@scatlab.batch_agent
class Batched:
    def __init__(self, knock=27):
        self.knock = knock

    def move(self, batch):
        if not batch.drawing:
            return np.where(batch.legal, batch.kept * 128 - batch.cards, -100).argmax(axis=1)
        pats = batch.legal[:, batch.PAT] & (batch.rules.throw_back == "none")
        gains = batch.kept[:, :3].max(axis=1) > batch.score
        draws = np.where(gains, batch.TAKE, np.where(pats, batch.PAT, batch.STOCK))
        return np.where(batch.legal[:, batch.KNOCK] & (batch.score >= self.knock), batch.KNOCK, draws)


@scatlab.compiled_agent
def compiled(row, knock=27):
    if row.drawing:
        if row.legal[row.KNOCK] and row.score >= knock:
            return row.KNOCK
        if max(row.kept[0], row.kept[1], row.kept[2]) > row.score:
            return row.TAKE
        return row.PAT if row.legal[row.PAT] and row.rules.throw_back == "none" else row.STOCK
    best = 0
    for place in range(1, 4):
        if row.legal[place] and row.kept[place] * 128 - row.cards[place] > row.kept[best] * 128 - row.cards[best]:
            best = place
    return best


def restless(view):
    """Moves by a checksum of all that it is shown, so that any difference in the view changes its play."""
    seats = len(view.lives)
    around = [(view.seat + step) % seats for step in range(seats)]
    shown = [
        sorted(view.hand),
        [view.drawn, view.took, view.top, view.upcard, view.score, view.turn, view.players, view.stock_size],
        [None if seat is None else around.index(seat) for seat in (view.dealer, view.knocker, view.next_seat)],
        [(view.lives[seat], view.known[seat]) for seat in around],
        [(around.index(turn.seat), *turn[1:]) for turn in view.turns],
        view.random,
        view.rules,
    ]
    options = sorted(view.throws) or view.actions
    return options[sum(repr(shown).encode()) % len(options)]


def grudging(view):
    """Moves by its notes of the whole game, and by all that the earlier hands showed."""
    around = [(view.seat + step) % len(view.lives) for step in range(len(view.lives))]
    view.memory["asked"] = view.memory.get("asked", 0) + 1
    shown = [
        [(hand.hands[seat], hand.scores[seat], hand.lost[seat]) for seat in around] + [turn[1:] for turn in hand.turns]
        for hand in view.past_hands
    ]
    return plain(view, knock=16 + (view.memory["asked"] + sum(repr(shown).encode())) % 12)


@scatlab.batch_agent
def counting(batch):
    batch.memory[:, 7] += 1
    moves = Batched(knock=16).move(batch)
    return np.where(batch.drawing & (batch.memory[:, 7] % 3 == 0), batch.STOCK, moves)


WEIGHTS = np.arange(52**3, dtype=float).reshape(52, 52, 52) % 97  # large enough that numba would not cache it


def _checksum(row):
    seats = len(row.lives)
    total = int(2 * row.score) + row.took + row.top + 3 * row.upcard + 5 * row.turn + 7 * row.players + row.stock_size
    total += int(WEIGHTS[row.cards[0], row.cards[1], row.cards[2]]) + row.cards[3] + int(row.random * 1000)
    total += row.rules.knock_penalty + row.rules.lives + int(2 * row.rules.trips) + (row.rules.throw_back == "any")
    for seat in (row.dealer, row.next_seat, row.knocker):
        total = 3 * total + ((seat - row.seat) % seats if seat >= 0 else 11)
    for step in range(seats):
        seat = (row.seat + step) % seats
        total += (step + 1) * (row.lives[seat] + row.known[seat, 0] + row.known[seat][2] + row.picked_suits[seat, 1])
    for turn in range(len(row.history)):
        total += (row.history[turn, 0] - row.seat) % seats + turn * row.history[turn, 1] + row.history[turn, 3]
    return total


@scatlab.compiled_agent
def restless_row(row, *, stride=1):
    """As `restless`, and it keeps the sum from one decision to the next."""
    row.memory[0] += stride * _checksum(row) % 101
    move = int(row.memory[0]) % 4
    while not row.legal[move]:
        move -= 1
    return move
