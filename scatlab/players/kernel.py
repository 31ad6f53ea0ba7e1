"""Plays a person's weights in the engine."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from scatlab.engine import layout as engine
from scatlab.engine.dealing import mix
from scatlab.engine.intrinsics import call, record_at, stack_record, u64
from scatlab.engine.jit import address_of, kernel
from scatlab.engine.lanes import Policy
from scatlab.engine.layout import KNOCK, LANES, STOCK, VIEW, WATCH_PICKUPS, Array, Record, new_record
from scatlab.players.layout import ANSWERS, DRAWING, KNOCKING, QUESTION_BOUNDS, THROWING, TRAITS, WEIGHT_COUNT
from scatlab.players.traits import describe

# `hint` is the address of the Hint's compiled code, or 0 for a player who is fitted without it.
_SETTINGS = np.dtype([("hint", "u8"), ("hint_settings", "u8"), ("weights", "f4", (WEIGHT_COUNT,))])
_as_view = record_at(VIEW)
_as_settings = record_at(_SETTINGS)
_new_traits = stack_record(TRAITS)
_new_answers = stack_record(np.dtype([("worth", "f8", (ANSWERS,)), ("odds", "f8", (ANSWERS,))]))


@kernel
def _answer(view: Record, lane: int, question: int, hinted: int, weights: Array) -> int:
    traits = _new_traits()
    answers = _new_answers()
    describe(view, lane, question, hinted, traits)
    best = -math.inf
    for answer in range(ANSWERS):
        worth = -math.inf
        if traits.legal[question, answer]:
            worth = 0.0
            for trait in range(QUESTION_BOUNDS[question], QUESTION_BOUNDS[question + 1]):
                worth += weights[trait] * traits.table[trait, answer]
        answers.worth[answer] = worth
        best = max(best, worth)
    total = 0.0
    for answer in range(ANSWERS):
        total += math.exp(answers.worth[answer] - best)
        answers.odds[answer] = total
    roll = total * (mix(view.noise[lane], 3 * view.turn[lane] + question) >> u64(11)) / 2.0**53
    for answer in range(ANSWERS):
        if roll < answers.odds[answer]:
            return answer
    return 0  # always legal


def _play(view_pointer: Any, settings_pointer: Any) -> None:
    view = _as_view(view_pointer)
    settings = _as_settings(settings_pointer)
    if settings.hint:
        call(settings.hint, view, settings.hint_settings)
    for lane in range(LANES):
        if not view.acting[lane]:
            continue
        hinted = view.move[lane] if settings.hint else STOCK
        view.memory[lane] = 0  # the Hint must not recall a throw for a card that was not taken
        if view.phase != engine.DRAWING:
            view.move[lane] = _answer(view, lane, THROWING, hinted, settings.weights)
        elif view.may_knock[lane] and _answer(view, lane, KNOCKING, hinted, settings.weights) == KNOCK:
            view.move[lane] = KNOCK
        else:
            view.move[lane] = _answer(view, lane, DRAWING, hinted, settings.weights)


@dataclass(frozen=True, kw_only=True)
class _HintedPolicy(Policy):
    hint: Policy  # kept alive here, as the settings hold only its address


def player_policy(name: str, weights: Array, hint: Policy | None) -> Policy:
    settings = new_record(_SETTINGS)
    settings["weights"] = weights
    if hint is None:
        return Policy(name, address_of(_play), settings, watch=WATCH_PICKUPS)
    settings["hint"] = hint.address
    settings["hint_settings"] = hint.settings.ctypes.data
    return _HintedPolicy(name, address_of(_play), settings, watch=hint.watch, sweeps=hint.sweeps, hint=hint)
