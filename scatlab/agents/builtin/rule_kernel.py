"""Plays every rule-based agent, across all lanes at once.

Collecting gives each of the four possible throws a worth, in half points. Discarding takes a penalty off it.
The draw and the throw both follow from those worths; knocking is decided apart.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np

from scatlab.agents.builtin.card_kernel import draw_by_count, note_best_swap, shift_knocks, worth_by_count
from scatlab.agents.builtin.rule_layout import BASE, SETTINGS, WORK, in_suit, suit_total
from scatlab.engine.dealing import mix
from scatlab.engine.intrinsics import pick, record_at, stack_record, u8, u64
from scatlab.engine.jit import address_of, inline, kernel
from scatlab.engine.lanes import Policy
from scatlab.engine.layout import (
    BACK_NONE,
    DRAWING,
    DRAWN,
    KNOCK,
    LANES,
    NOBODY,
    PAT,
    STOCK,
    TAKE,
    THIRTY_ONE,
    VIEW,
    WATCH_NOTHING,
    WATCH_PICKUPS,
    Record,
)
from scatlab.engine.scoring import score, value

_as_view = record_at(VIEW)
_as_settings = record_at(SETTINGS)
_new_work = stack_record(WORK)


@kernel
def _worth_by_score(view: Record, work: Record) -> None:
    trips = view.rules.trips
    for i in range(LANES):
        a = view.cards[0, i]
        b = view.cards[1, i]
        c = view.cards[2, i]
        d = view.cards[DRAWN, i]
        work.worth[0, i] = score(d, b, c, trips) + BASE
        work.worth[1, i] = score(a, d, c, trips) + BASE
        work.worth[2, i] = score(a, b, d, trips) + BASE
        work.worth[DRAWN, i] = view.points[i] + BASE


@inline
def _ranked_suit(card: int, second: int, third: int) -> int:
    """The card's suit and its total in one byte: the largest is the best, whatever the order of the hand."""
    return u8(u8(suit_total(card, second, third, u8(card & 3)) << 1) | u8(card & 3))


@kernel
def _commit(view: Record, settings: Record) -> None:
    """`memory` is 0, or 4 plus the suit committed to."""
    switch = u8(2 * settings.switch)
    cards = settings.commit_cards
    high = u8(2 * settings.commit_value)
    has_deadline = settings.commit_turn != 0
    last_round = u8(settings.commit_turn - 1)
    for i in range(LANES):
        a = view.cards[0, i]
        b = view.cards[1, i]
        c = view.cards[2, i]
        memory = view.memory[i]
        stays = (memory != 0) & (u8(view.points[i] - suit_total(a, b, c, u8(memory & 3))) < switch)
        suit = u8(max(_ranked_suit(a, b, c), max(_ranked_suit(b, a, c), _ranked_suit(c, a, b))) & 3)
        in_a = in_suit(a, suit)
        in_b = in_suit(b, suit)
        in_c = in_suit(c, suit)
        enough = (u8(u8(in_a != 0) + u8(in_b != 0) + u8(in_c != 0)) >= cards) & (max(in_a, max(in_b, in_c)) >= high)
        commits = enough | (has_deadline & (view.round[i] >= last_round))
        view.memory[i] = pick(view.acting[i], pick(stays, memory, pick(commits, suit | 4, 0)), memory)


@kernel
def _worth_in_suit(view: Record, settings: Record, work: Record) -> None:
    handicap = u8(2 * settings.switch - 1)
    for throw in range(4):
        for i in range(LANES):
            suit = u8(view.memory[i] & 3)
            by_score = work.worth[throw, i]
            total = suit_total(view.cards[0, i], view.cards[1, i], view.cards[2, i], suit)
            kept = u8(total + in_suit(view.cards[DRAWN, i], suit) - in_suit(view.cards[throw, i], suit) + BASE)
            work.worth[throw, i] = pick(view.memory[i], max(kept, u8(by_score - handicap)), by_score)


@kernel
def _watch_next_player(view: Record, work: Record) -> None:
    for i in range(LANES):
        work.next_seat[i] = NOBODY
        work.next_suits[i] = 0
        work.next_known[0, i] = 0
        work.next_known[1, i] = 0
        work.next_known[2, i] = 0
    for distance in range(1, view.seats):
        seat = u8((view.seat + distance) % view.seats)
        for i in range(LANES):
            is_next = (view.lives[seat, i] != 0) & (work.next_seat[i] == u8(NOBODY))
            work.next_seat[i] = pick(is_next, seat, work.next_seat[i])
            work.is_next[i] = pick(is_next, 255, 0)
        # A mask from a loop of its own: LLVM turns these loads into branches if it can see the condition.
        for i in range(LANES):
            work.next_suits[i] |= view.picked_suits[seat, i] & work.is_next[i]
            for place in range(3):
                work.next_known[place, i] |= view.known[seat, place, i] & work.is_next[i]


@kernel
def _guard(view: Record, settings: Record, work: Record) -> None:
    penalty = settings.guard_penalty
    for throw in range(4):
        for i in range(LANES):
            card = view.cards[throw, i]
            suit_bit = pick(card & 2, pick(card & 1, 8, 4), pick(card & 1, 2, 1))
            feeds = (value(card) >= u8(20)) & (u8(work.next_suits[i] & suit_bit) != 0)
            work.worth[throw, i] -= pick(feeds, penalty, 0)


@kernel
def _weigh(view: Record, settings: Record, work: Record, throws: int) -> None:
    caution = settings.caution
    for throw in range(throws):
        for i in range(LANES):
            card = view.cards[throw, i]
            suit = u8(view.cards[throw, i] & 3)
            a = work.next_known[0, i]
            b = work.next_known[1, i]
            c = work.next_known[2, i]
            # With three known in the suit, the card would only replace the lowest of them.
            replaced = pick((in_suit(a, suit) != 0) & (in_suit(b, suit) != 0), in_suit(c, suit), 0)
            gain = pick(suit_total(a, b, c, suit), max(value(card), replaced) - replaced, 0)
            harmless = (work.next_seat[i] == view.knocker[i]) | (work.worth[throw, i] == u8(THIRTY_ONE + BASE))
            work.worth[throw, i] -= pick(harmless, 0, u8(u8(u8(gain >> 1) * caution) >> 3))


@kernel
def _choose_draw(view: Record, settings: Record, work: Record) -> None:
    min_gain = u8(2 * settings.min_gain - 1)
    reach = u8(2 * settings.reach + BASE)
    must_keep = view.rules.throw_back == BACK_NONE
    for i in range(LANES):
        best = max(work.worth[0, i], max(work.worth[1, i], work.worth[2, i]))
        now = work.worth[DRAWN, i]
        takes = (best > now) & ((u8(best - now) >= min_gain) | (best >= reach))
        view.move[i] = pick(takes, TAKE, pick(must_keep & (view.may_pat[i] != 0), PAT, STOCK))


@kernel
def _knock_by_table(view: Record, settings: Record, work: Record) -> None:
    """A look-up by lane cannot be vectorised, so each step in the table is applied to all the lanes past it."""
    table = settings.knock_at
    for i in range(LANES):
        work.least[i] = 0
    for players in range(2, view.seats + 1):
        if players > 2 and settings.like_fewer[players]:
            continue
        for turn in range(settings.changing_turns):
            least = table[players, turn]
            if turn == 0 or least != table[players, turn - 1]:
                for i in range(LANES):
                    applies = (view.players[i] >= u8(players)) & (view.round[i] >= u8(turn))
                    work.least[i] = pick(applies, 2 * least, work.least[i])
    if settings.shifts:
        shift_knocks(view, settings, work)
    for i in range(LANES):
        view.move[i] = pick((view.may_knock[i] != 0) & (view.points[i] >= work.least[i]), KNOCK, view.move[i])


@kernel
def _choose_throw(view: Record, work: Record) -> None:
    for i in range(LANES):
        move = u8(DRAWN)
        card = view.cards[DRAWN, i]
        best = pick(view.may_throw_drawn[i], work.worth[DRAWN, i], 0)
        for throw in range(3):
            worth = work.worth[throw, i]
            other = view.cards[throw, i]
            better = (worth > best) | ((worth == best) & (other < card))
            move = pick(better, throw, move)
            card = pick(better, other, card)
            best = pick(better, worth, best)
        view.move[i] = move


@kernel
def _move_by_chance(view: Record, settings: Record, knocking: bool) -> None:
    for i in range(LANES):
        if view.acting[i]:
            roll = mix(view.noise[i], 3 * view.turn[i] + (2 if knocking else view.phase)) >> u64(48)
            if knocking:
                view.move[i] = pick(view.may_knock[i] and roll < settings.knock_chance, KNOCK, view.move[i])
            elif view.phase == DRAWING:
                move = roll * u64(2 + view.may_pat[i]) >> u64(16)
                view.move[i] = pick(move == 2, PAT, move)
            else:
                view.move[i] = roll * u64(3 + view.may_throw_drawn[i]) >> u64(16)


def _play(view_pointer: Any, settings_pointer: Any) -> None:
    view = _as_view(view_pointer)
    settings = _as_settings(settings_pointer)
    work = _new_work()
    drawing = view.phase == DRAWING
    _worth_by_score(view, work)
    if drawing and (settings.counts or settings.shifts):
        note_best_swap(work)
    if settings.caution or (settings.shifts if drawing else settings.guard_penalty):
        _watch_next_player(view, work)
    if settings.counts:
        worth_by_count(view, settings, work)
    elif settings.commits:
        if drawing:
            _commit(view, settings)
        _worth_in_suit(view, settings, work)
    if settings.caution:
        # When drawing, the fourth worth is that of the hand as it stands, with nothing thrown.
        _weigh(view, settings, work, 3 if drawing else 4)
    elif settings.guard_penalty and not drawing:
        _guard(view, settings, work)
    if settings.draw_by_chance if drawing else settings.throw_by_chance:
        _move_by_chance(view, settings, False)
    elif drawing and settings.counts:
        draw_by_count(view, settings, work)
    elif drawing:
        _choose_draw(view, settings, work)
    else:
        _choose_throw(view, work)
    if drawing and settings.knock_by_chance:
        _move_by_chance(view, settings, True)
    elif drawing:
        _knock_by_table(view, settings, work)


def rule_policy(name: str, fields: Mapping[str, Any]) -> Policy:
    settings = np.zeros(1, SETTINGS)
    for field, given in fields.items():
        settings[field] = given
    table = settings["knock_at"][0]
    settings["like_fewer"][0, 1:] = (table[1:] == table[:-1]).all(axis=1)
    settings["changing_turns"] = 2 + max(np.flatnonzero((table[:, 1:] != table[:, :-1]).any(axis=0)), default=-1)
    watch = WATCH_PICKUPS if any(map(fields.get, ("caution", "guard_penalty", "wanted_top"))) else WATCH_NOTHING
    return Policy(name, address_of(_play), settings, watch=watch, remembers="commits" in fields)
