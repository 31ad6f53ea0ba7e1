"""`threshold` as a user would write it, straight from the rules: the slow twin of the compiled agent."""

import numpy as np

import scatlab


def plain(view, knock=27):
    if view.drawn:
        return min(view.throws, key=lambda card: (-view.score_without(card), card))
    if "knock" in view.actions and view.score >= knock:
        return "knock"
    return "take" if max(view.score_without(card) for card in view.hand) > view.score else "stock"


@scatlab.batch_agent
class Batched:
    def __init__(self, knock=27):
        self.knock = knock

    def move(self, batch):
        if not batch.drawing:
            return np.where(batch.legal, batch.kept * 128 - batch.cards, -100).argmax(axis=1)
        draws = np.where(batch.kept[:, :3].max(axis=1) > batch.score, batch.TAKE, batch.STOCK)
        return np.where(batch.legal[:, batch.KNOCK] & (batch.score >= self.knock), batch.KNOCK, draws)


@scatlab.compiled_agent
def compiled(row, knock=27):
    if row.drawing:
        if row.legal[row.KNOCK] and row.score >= knock:
            return row.KNOCK
        return row.TAKE if max(row.kept[0], row.kept[1], row.kept[2]) > row.score else row.STOCK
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
    ]
    options = sorted(view.throws) or view.actions
    return options[sum(repr(shown).encode()) % len(options)]
