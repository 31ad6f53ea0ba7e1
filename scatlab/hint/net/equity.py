"""The table of chances: who will win the game, from the lives between hands and the order of play."""

import numpy as np

from scatlab.engine.intrinsics import pick, stack_record, u64
from scatlab.engine.jit import inline, kernel
from scatlab.engine.layout import SEATS, Record, rule_code, scalars
from scatlab.hint.net.intrinsics import i64
from scatlab.hint.net.layout import (
    ANOTHER_31,
    ANOTHER_LOSES,
    KNOCKER_PAYS,
    NEXT_31,
    NEXT_LOSES,
    OWN_31,
    OWN_LIFE,
    OWN_PENALTY,
)

_KNOCKER_PAYS_31 = rule_code("thirty_one", "knocker_pays")
_LOWEST_PAYS_31 = rule_code("thirty_one", "lowest")
_TINY = 1e-300
# The players who are in, from the one after the dealer. `own` and `knocker` are places among them. After the last
# comes a place with no lives, which stands for nobody.
_NO_PLACE = SEATS
_new_circle = stack_record(
    np.dtype([*scalars("players on_last_life own knocker", "i8"), ("lives", "i8", (_NO_PLACE + 1,))])
)


@inline
def _find_circle(view: Record, lane: int, own_seat: int, circle: Record) -> None:
    circle.players = 0
    circle.on_last_life = 0
    circle.own = _NO_PLACE
    circle.knocker = _NO_PLACE
    circle.lives[_NO_PLACE] = 0
    seat = i64(view.dealer[lane])
    for _ in range(view.seats):
        seat = seat + 1 if seat + 1 < view.seats else 0
        lives = view.lives[u64(seat), lane]
        circle.own = circle.players if (seat == own_seat) & (lives > 0) else circle.own
        circle.knocker = circle.players if (seat == view.knocker[lane]) & (lives > 0) else circle.knocker
        circle.lives[u64(circle.players)] = lives
        circle.players += lives > 0
        circle.on_last_life += lives == 1


@inline
def _chance_if(equity: Record, circle: Record, own_loss: int, other: int, other_loss: int, rest_loss: int) -> float:
    """The chance once the hand has cost the seat itself, and one `other` player, so many lives, and the rest 0 or 1.

    It has no branches, since a Hint works out nine of these for each move.
    """
    own_lives = circle.lives[u64(circle.own)]
    other_lives = circle.lives[u64(other)]
    players = circle.players - rest_loss * circle.on_last_life
    players += i64(own_lives > own_loss) - i64(own_lives > rest_loss)
    players += i64(other_lives > other_loss) - i64(other_lives > rest_loss)
    row = u64(players)
    own = 0.0
    total = 0.0
    order = max(players - 1, 0)  # the first who is left deals the next hand, and so plays last
    for place in range(circle.players):
        loss = pick(place == circle.own, own_loss, pick(place == other, other_loss, rest_loss))
        lives = max(circle.lives[u64(place)] - loss, 0)
        table = equity.by_own_lives if place == circle.own else equity.by_lives
        strength = table[row, u64(lives)] * equity.by_order[row, u64(order)]
        own += strength * (place == circle.own)
        total += strength
        order += lives > 0
        order *= order < players
    return own / max(total, _TINY)


@kernel
def chance_after(equity: Record, view: Record, lane: int, seat: int, others_lose: int) -> float:
    """The chance once the lane's hand is over, with its lives as they are, less `others_lose` for every other seat."""
    circle = _new_circle()
    _find_circle(view, lane, seat, circle)
    if circle.own == _NO_PLACE:
        return 0.0
    return _chance_if(equity, circle, i64(0), i64(_NO_PLACE), i64(0), i64(others_lose))


@inline
def chance_and_stake(equity: Record, view: Record, lane: int) -> tuple[float, float]:
    """For the seat to move: its chance by the lives alone, and the stake, which is what one life is worth to it."""
    players = view.players[lane]
    lives = i64(view.lives[view.seat, lane])
    own = equity.by_own_lives[players, lives]
    poorer = equity.by_own_lives[players, lives - 1]
    total = 0.0
    for seat in range(view.seats):
        total += own if seat == view.seat else equity.by_lives[players, view.lives[seat, lane]]
    return own / total, own / total - poorer / (total - own + poorer)


@kernel
def price_outcomes(equity: Record, view: Record, lane: int, thought: Record) -> None:
    """Fills in the thought's `prices`: the chance of winning the game after each outcome of the hand.

    Where an outcome needs a third player and there is none, it is a tie: for no lives, or for a life each.
    """
    circle = _new_circle()
    _find_circle(view, lane, view.seat, circle)
    prices = thought.prices
    none = i64(0)
    one = i64(1)
    nobody = i64(_NO_PLACE)
    penalty = i64(view.rules.knock_penalty)
    following = circle.own + 1 if circle.own + 1 < circle.players else 0
    third = following + 1 if following + 1 < circle.players else 0
    knocker = following if circle.knocker == _NO_PLACE else circle.knocker
    total = 0.0
    others = 0
    for place in range(circle.players):
        if place != circle.own and place != following and place != knocker:
            total += _chance_if(equity, circle, none, i64(place), one, none)
            others += 1
    prices[ANOTHER_LOSES] = total / others if others else _chance_if(equity, circle, none, nobody, none, none)
    prices[NEXT_LOSES] = _chance_if(equity, circle, none, following, one, none)
    prices[KNOCKER_PAYS] = _chance_if(equity, circle, none, knocker, penalty, none)
    if view.rules.thirty_one == _LOWEST_PAYS_31:
        prices[OWN_31] = (prices[NEXT_LOSES] + total) / (1 + others)
    else:
        knocker_loss = penalty if view.rules.thirty_one == _KNOCKER_PAYS_31 else one
        prices[OWN_31] = _chance_if(equity, circle, none, circle.knocker, knocker_loss, one)
    prices[OWN_LIFE] = _chance_if(equity, circle, one, nobody, none, none)
    prices[OWN_PENALTY] = _chance_if(equity, circle, penalty, nobody, none, none)
    prices[NEXT_31] = _chance_if(equity, circle, one, following, none, one)
    prices[ANOTHER_31] = _chance_if(equity, circle, one, nobody if third == circle.own else third, none, one)
