"""The inputs that describe the table: the opponents by side, the lives, the turn and the knock."""

from scatlab.engine.intrinsics import u16
from scatlab.engine.jit import inline
from scatlab.engine.layout import THROWING, Record
from scatlab.hint.net.features.notes import (
    HIGH_THROWN,
    IDLE,
    LAST_THROWN,
    PASSED,
    SWAPPED_OUT,
    SWITCHED,
    TAKES,
    TURNS,
    UPGRADED_FROM,
    known_suit,
    shunned,
)
from scatlab.hint.net.inputs import BETWEEN, LAST_KNOCK_ROUND, LAST_ROUND, NEXT, ONE, PREVIOUS
from scatlab.hint.net.intrinsics import i64


@inline
def _describe_opponent(notes: Record, inputs: Record, seat: int, side: int) -> int:
    """Adds a seat to its side. Returns the most that it is known to hold in one suit."""
    seen = notes.seen
    suit = known_suit(notes, seat)
    suits_shunned = 0
    high_passed = 0
    cards = 0
    for each in range(4):
        suits_shunned += shunned(notes, seat, each) >= 7
        high_passed = max(high_passed, seen[seat, PASSED + each])
        cards += notes.known_count[seat, each]
    total = i64(notes.known[seat, suit])
    suited = i64(notes.known_count[seat, suit])
    turns = seen[seat, TURNS]
    if suited:
        notes.rivals[suit] += 1
        inputs.known_suited[side, suited - 1] += ONE
        inputs.known_total[side] += total
        inputs.known_high[side] += 2 * max(0, total - 8 * suited)
        inputs.known_unsuited[side] += ONE // 2 * (cards - suited)
        inputs.passed_own_suit[side] += 2 * seen[seat, PASSED + suit]
    inputs.takes[side] += ONE // 2 * min(seen[seat, TAKES], 4)
    inputs.just_took[side] += ONE * (seen[seat, TAKES] > 0 and seen[seat, IDLE] == 0)
    inputs.idle[side] += 4 * min(seen[seat, IDLE], 8)
    inputs.turns_had[side] += 4 * min(turns, 8)
    inputs.last_thrown[side] += 2 * seen[seat, LAST_THROWN]
    inputs.high_thrown[side] += 2 * seen[seat, HIGH_THROWN]
    inputs.mean_thrown[side] += u16(2 * notes.thrown_sum[seat]) // u16(max(turns, 1))
    inputs.swapped_out[side] += 2 * seen[seat, SWAPPED_OUT]
    inputs.suits_shunned[side] += ONE // 2 * suits_shunned
    inputs.high_passed[side] += 2 * high_passed
    inputs.upgraded[side] += ONE * (seen[seat, UPGRADED_FROM] > 0)
    inputs.upgraded_from[side] += 2 * seen[seat, UPGRADED_FROM]
    inputs.switched[side] += ONE * seen[seat, SWITCHED]
    return total


@inline
def describe_table(view: Record, lane: int, notes: Record, inputs: Record) -> None:
    players = i64(view.players[lane])
    knocker = i64(view.knocker[lane])
    turn = i64(view.turn[lane])
    seat = i64(view.seat)
    passed = 0
    least = 31
    most = 0
    done = False
    for suit in range(4):
        notes.rivals[suit] = 0
    while passed < players - 1:
        seat = seat + 1 if seat + 1 < view.seats else 0
        lives = i64(view.lives[seat, lane])
        if lives == 0:
            continue
        passed += 1
        side = NEXT if passed == 1 else PREVIOUS if passed == players - 1 else BETWEEN
        notes.next = seat if passed == 1 else notes.next
        notes.previous = seat
        known = _describe_opponent(notes, inputs, seat, side)
        least = min(least, known)
        most = max(most, known)
        inputs.unknown_players[0] += ONE // 2 * (known == 0)
        inputs.their_lives_are[side, min(lives, 4) - 1] += ONE
        inputs.their_lives[side] += 2 * max(0, lives - 4)
        if seat == knocker:
            done = True
            inputs.is_knocker[side] = ONE
            inputs.knocked[0] = ONE
            inputs.knocker_known[0] = known
            inputs.still_to_move[0] = ONE // 2 * (passed - 1)
            inputs.knock_round_is[min(notes.knock_turn // players, LAST_KNOCK_ROUND)] = ONE
        inputs.is_done[side] += ONE * done
    lives = i64(view.lives[view.seat, lane])
    rounds = i64(u16(turn) // u16(players))
    inputs.least_known[0] = least
    inputs.most_known[0] = most
    inputs.lives_are[min(lives, 4) - 1] = ONE
    inputs.lives[0] = 2 * max(0, lives - 4)
    inputs.players_are[players - 2] = ONE
    inputs.opponents[0] = 4 * (players - 2)
    inputs.round_is[min(rounds, LAST_ROUND)] = ONE
    inputs.round[0] = 3 * min(rounds, 16)
    inputs.moved_before[0] = 4 * (turn - rounds * players)
    inputs.deals[0] = ONE * (view.dealer[lane] == view.seat)
    inputs.stock_low[0] = 2 * max(0, 10 - i64(view.stock_size[lane]))
    inputs.limit_near[0] = 2 * max(0, 10 - max(0, i64(view.rules.turn_limit) - turn))
    inputs.from_stock[0] = ONE * (view.phase == THROWING and view.took[lane] == 0)
