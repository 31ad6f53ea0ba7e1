"""Measures how lucky a card from the stock was, so that training can take that luck out of a rollout's result.

Each measure is taken from its mean over the cards in the stock, so it averages zero and cannot bias a move's value.
The network learns what a unit of each is worth in a position. In statistics these are called control variates.
"""

from scatlab.engine.jit import inline
from scatlab.engine.layout import THIRTY_ONE, Record
from scatlab.engine.scoring import score
from scatlab.hint.net.intrinsics import i64

LUCKS = 3


@inline
def _measures(view: Record, lane: int, card: int) -> tuple[float, float, float]:
    """The points that the card adds, in eighths; the same counting only those above 20; and whether it makes 31."""
    a = view.cards[0, lane]
    b = view.cards[1, lane]
    c = view.cards[2, lane]
    trips = view.rules.trips
    before = i64(view.points[lane])
    after = max(before, i64(max(score(card, b, c, trips), score(a, card, c, trips), score(a, b, card, trips))))
    return (after - before) / 16, (max(after, 40) - max(before, 40)) / 16, 1.0 if after == THIRTY_ONE else 0.0


@inline
def note_draw_luck(state: Record, lane: int, drawn: int, luck: Record) -> None:
    """The lane is as it was before the draw."""
    size = i64(state.seen.stock_size[lane])
    luck[0], luck[1], luck[2] = _measures(state.seen, lane, drawn)
    for place in range(size):
        measures = _measures(state.seen, lane, state.stock[lane, place])
        for index in range(LUCKS):
            luck[index] -= measures[index] / size
