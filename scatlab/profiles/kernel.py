"""Plays a person's weights in the engine."""

import math
from typing import Any

import numpy as np

from scatlab.engine import layout as engine
from scatlab.engine.dealing import mix
from scatlab.engine.intrinsics import record_at, stack_record, u64
from scatlab.engine.jit import address_of, kernel
from scatlab.engine.lanes import Policy
from scatlab.engine.layout import KNOCK, LANES, VIEW, WATCH_HISTORY, WATCH_PICKUPS, Array, Record, new_record
from scatlab.hint.net.layout import NETWORK
from scatlab.profiles.layout import ANSWERS, DRAWING, KNOCKING, QUESTION_BOUNDS, THROWING, TRAITS, WEIGHT_COUNT
from scatlab.profiles.pricing import price_moves
from scatlab.profiles.traits import describe

_WEIGHTS = ("weights", "f4", (WEIGHT_COUNT,))
_SETTINGS = np.dtype([_WEIGHTS])
_HINTED_SETTINGS = np.dtype([("network", NETWORK), _WEIGHTS])
_as_hinted_settings = record_at(_HINTED_SETTINGS)
_as_view = record_at(VIEW)
_as_settings = record_at(_SETTINGS)
_new_traits = stack_record(TRAITS)
_new_answers = stack_record(np.dtype([("worth", "f8", (ANSWERS,)), ("odds", "f8", (ANSWERS,))]))


@kernel
def _answer(view: Record, lane: int, question: int, weights: Array, traits: Record) -> int:
    answers = _new_answers()
    describe(view, lane, question, traits)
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


@kernel
def _move(view: Record, lane: int, weights: Array, traits: Record) -> int:
    if view.phase != engine.DRAWING:
        return _answer(view, lane, THROWING, weights, traits)
    if view.may_knock[lane] and _answer(view, lane, KNOCKING, weights, traits) == KNOCK:
        return KNOCK
    return _answer(view, lane, DRAWING, weights, traits)


def _play(view_pointer: Any, settings_pointer: Any) -> None:
    view = _as_view(view_pointer)
    settings = _as_settings(settings_pointer)
    traits = _new_traits()
    for answer in range(ANSWERS):
        traits.costs[answer] = 0
    for lane in range(LANES):
        if view.acting[lane]:
            view.move[lane] = _move(view, lane, settings.weights, traits)


def _play_with_hint(view_pointer: Any, settings_pointer: Any) -> None:
    view = _as_view(view_pointer)
    settings = _as_hinted_settings(settings_pointer)
    traits = _new_traits()
    for lane in range(LANES):
        if view.acting[lane]:
            price_moves(view, lane, settings.network, traits.costs)
            view.move[lane] = _move(view, lane, settings.weights, traits)


def player_policy(name: str, weights: Array, network: Array | None) -> Policy:
    settings = new_record(_SETTINGS if network is None else _HINTED_SETTINGS)
    settings["weights"] = weights
    if network is None:
        return Policy(name, address_of(_play), settings, watch=WATCH_PICKUPS, sweeps=256)
    settings["network"] = network
    return Policy(name, address_of(_play_with_hint), settings, watch=WATCH_HISTORY, sweeps=16)
