"""For the parts that move by chance."""

from scatlab.engine.dealing import mix
from scatlab.engine.intrinsics import u64
from scatlab.engine.jit import inline
from scatlab.engine.layout import Record

ROLL_BITS = 16
FOR_DRAW, FOR_THROW, FOR_KNOCK = range(3)


@inline
def roll(view: Record, lane: int, purpose: int) -> int:
    """A random number of ROLL_BITS bits, which the seed fixes for each turn and purpose."""
    return mix(view.noise[lane], 3 * view.turn[lane] + purpose) >> u64(64 - ROLL_BITS)


@inline
def roll_below(view: Record, lane: int, purpose: int, count: int) -> int:
    return roll(view, lane, purpose) * u64(count) >> u64(ROLL_BITS)
