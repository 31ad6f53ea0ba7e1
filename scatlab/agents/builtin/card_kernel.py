"""The strategy card's two parts, as steps of `rule_kernel`: collecting by count, and shifts to the knock table."""

from scatlab.agents.builtin.rule_layout import BASE, suit_total
from scatlab.engine.intrinsics import pick, u8, u16
from scatlab.engine.jit import inline, kernel
from scatlab.engine.layout import BACK_NONE, DRAWN, LANES, NOBODY, PAT, STOCK, TAKE, THIRTY_ONE, Record
from scatlab.engine.scoring import value

_THIRTY, _ACE_AND_TEN = 60, 42  # in half points


@kernel
def note_best_swap(work: Record) -> None:
    """The best score to be had with the top discard. Call it while the worths are still plain scores."""
    for i in range(LANES):
        work.best_swap[i] = max(work.worth[0, i], max(work.worth[1, i], work.worth[2, i])) - BASE


@inline
def _count(a: int, b: int, c: int, worth: int, loose: int, pair: int) -> int:
    points = u8(worth - BASE)
    off_suit = u8(value(a) + value(b) + value(c) - points)
    paired = min(u8(a ^ b), min(u8(a ^ c), u8(b ^ c))) < u8(4)
    count = u8(points + u8(u16(u16(off_suit) * loose + 128) >> 8) + pick(paired, pair, 0))
    # No hope counts for as much as 30 or 31 in hand.
    return u8(pick(points >= u8(_THIRTY), points, min(count, u8(_THIRTY - 1))) + BASE)


@kernel
def worth_by_count(view: Record, settings: Record, work: Record) -> None:
    """After a knock there is no later draw to prepare for, so the worths stay scores."""
    loose = settings.loose
    pair = pick(view.rules.trips, 2 * settings.pair, 0)
    for i in range(LANES):
        a = view.cards[0, i]
        b = view.cards[1, i]
        c = view.cards[2, i]
        d = view.cards[DRAWN, i]
        hopes = view.knocker[i] == u8(NOBODY)
        share = u16(loose * u16(hopes))
        bonus = pick(hopes, pair, 0)
        work.worth[0, i] = _count(d, b, c, work.worth[0, i], share, bonus)
        work.worth[1, i] = _count(a, d, c, work.worth[1, i], share, bonus)
        work.worth[2, i] = _count(a, b, d, work.worth[2, i], share, bonus)
        work.worth[DRAWN, i] = _count(a, b, c, work.worth[DRAWN, i], share, bonus)


@kernel
def draw_by_count(view: Record, settings: Record, work: Record) -> None:
    min_gain = u8(2 * settings.min_gain)
    reach = u8(2 * settings.reach)
    must_keep = view.rules.throw_back == BACK_NONE
    for i in range(LANES):
        best = max(work.worth[0, i], max(work.worth[1, i], work.worth[2, i]))
        now = work.worth[DRAWN, i]
        takes = (best > now) & ((u8(best - now) >= min_gain) | (work.best_swap[i] >= reach))
        view.move[i] = pick(takes, TAKE, pick(must_keep & (view.may_pat[i] != 0), PAT, STOCK))


@inline
def _ace_and_ten(a: int, b: int) -> bool:
    return (u8(u8(a ^ b) & 3) == 0) & (u8(value(a) + value(b)) == u8(_ACE_AND_TEN))


@kernel
def shift_knocks(view: Record, settings: Record, work: Record) -> None:
    seat = view.seat
    last_life = u8(2 * settings.last_life)
    mixed_suits = u8(2 * settings.mixed_suits)
    good_top = u8(2 * settings.good_top)
    wanted_top = u8(2 * settings.wanted_top)
    chase_from = settings.chase_from
    for i in range(LANES):
        a = view.cards[0, i]
        b = view.cards[1, i]
        c = view.cards[2, i]
        suit = u8(view.cards[DRAWN, i] & 3)
        wanted = suit_total(work.next_known[0, i], work.next_known[1, i], work.next_known[2, i], suit)
        least = u8(work.least[i] + pick(u8(u8(a ^ b) | u8(a ^ c)) & 3, mixed_suits, 0))
        least = u8(least + pick(work.best_swap[i] > view.points[i], good_top, 0) + pick(wanted, wanted_top, 0))
        least = u8(least - min(least, pick(view.lives[seat, i] == u8(1), last_life, 0)))
        chases = (_ace_and_ten(a, b) | _ace_and_ten(a, c) | _ace_and_ten(b, c)) & (view.players[i] >= chase_from)
        work.least[i] = pick(chases | (work.best_swap[i] == u8(THIRTY_ONE)), THIRTY_ONE, min(least, u8(_THIRTY)))
