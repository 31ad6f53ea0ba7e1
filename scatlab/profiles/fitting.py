"""Fits a weight for each trait, to the crowd and then to each person.

A person's weights have a normal prior around the crowd's, so a few hands move them little. How wide that prior is, and
whether the Hint's opinion is a trait, are chosen by the evidence: the choices' likelihood, averaged over the prior.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from scatlab.engine.layout import Array
from scatlab.profiles.layout import HINTED, QUESTION_BOUNDS, TRAIT_PLACES, WEIGHT_COUNT

_SPREADS = (0.1, 0.3, 1.0, 3.0, 10.0)  # the prior's standard deviations
_MOST_CHOICES = 60_000  # more would only slow the fit
_MOST_STEPS = 50
# Asking the Hint makes a player ten times slower, so it must explain this share of what the other traits leave.
# The share is small, because most of a careless player's choices are chance, and the rest still decide their strength.
_HINT_MUST_EXPLAIN = 0.005
_HINT_LEAST_EVIDENCE = 5.0
# The crowd's own prior is an ordinary player, for situations that the log never shows.
_ORDINARY = {"knocks": -1, "knock_score": 3, "takes": -2, "take_gain": 4, "stands_pat": -6, "throw_score": 4}


class Fit(NamedTuple):
    weights: Array
    evidence: float  # its logarithm, by Laplace's approximation


class Crowd(NamedTuple):
    """The crowd's weights, fitted without the Hint's opinion and with it."""

    plain: Array
    hinted: Array


def _log_chances(traits: Array, legal: Array, weights: Array) -> Array:
    worth = np.where(legal, np.tensordot(traits, weights, 1), -np.inf)
    return np.asarray(worth - np.logaddexp.reduce(worth, axis=1, keepdims=True))


def _by_answer(choices: Array) -> Array:
    return np.ascontiguousarray(choices["traits"].swapaxes(1, 2), float)


def chances(choices: Array, question: int, weights: Array) -> Array:
    """By choice, the chance of each answer."""
    own = weights[QUESTION_BOUNDS[question] : QUESTION_BOUNDS[question + 1]]
    return np.exp(_log_chances(_by_answer(choices), choices["legal"], own))


def _newton(traits: Array, legal: Array, chosen: Array, prior: Array, spread: float, weights: Array) -> Fit:
    rows = np.arange(len(chosen))
    observed = traits[rows, chosen].sum(axis=0)

    def log_posterior(tried: Array) -> float:
        likelihood = _log_chances(traits, legal, tried)[rows, chosen].sum()
        return float(likelihood - np.sum((tried - prior) ** 2) / (2 * spread**2))

    reached = log_posterior(weights)
    for _ in range(_MOST_STEPS):
        shares = np.exp(_log_chances(traits, legal, weights))
        expected = (shares[:, None, :] @ traits)[:, 0]
        slope = observed - expected.sum(axis=0) - (weights - prior) / spread**2
        scaled = (traits * np.sqrt(shares)[:, :, None]).reshape(-1, len(weights))
        curvature = scaled.T @ scaled - expected.T @ expected + np.eye(len(weights)) / spread**2
        step = np.linalg.solve(curvature, slope)
        if step @ slope < 1e-3:
            break
        while (improved := log_posterior(weights + step)) < reached:
            step /= 2
        weights = weights + step
        reached = improved
    return Fit(weights, reached - np.linalg.slogdet(curvature * spread**2)[1] / 2)


def _fit_question(choices: Array, prior: Array, used: Array) -> Fit:
    """`used` marks the traits that may have weight."""
    if not len(choices):
        return Fit(prior, 0.0)
    choices = choices[:: -(-len(choices) // _MOST_CHOICES)]
    answers = np.flatnonzero(choices["legal"].any(axis=0))
    traits = _by_answer(choices).take(answers, axis=1) * used
    legal = choices["legal"][:, answers]
    chosen = np.searchsorted(answers, choices["chosen"])
    best = Fit(prior, -np.inf)
    for spread in _SPREADS:
        wider = _newton(traits, legal, chosen, prior, spread, best.weights)
        if wider.evidence < best.evidence:
            break
        best = wider
    return best


def _fit(choices: Sequence[Array], prior: Array, with_hint: bool) -> Fit:
    used = np.ones(WEIGHT_COUNT, bool)
    used[HINTED] = with_hint
    priors = np.split(prior, QUESTION_BOUNDS[1:-1])
    useds = np.split(used, QUESTION_BOUNDS[1:-1])
    fits = [_fit_question(*question) for question in zip(choices, priors, useds, strict=True)]
    return Fit(np.concatenate([fit.weights for fit in fits]), sum(fit.evidence for fit in fits))


def _simpler_unless_worse(plain: Fit, hinted: Fit) -> Array:
    needed = max(_HINT_LEAST_EVIDENCE, -_HINT_MUST_EXPLAIN * plain.evidence)
    return hinted.weights if hinted.evidence - plain.evidence > needed else plain.weights


def fit_crowd(choices: Sequence[Array]) -> tuple[Array, Crowd]:
    """From everyone's choices by question: the crowd's weights, and the priors for `fit_person`."""
    ordinary = np.zeros(WEIGHT_COUNT)
    for trait, weight in _ORDINARY.items():
        ordinary[TRAIT_PLACES[trait]] = weight
    plain = _fit(choices, ordinary, with_hint=False)
    hinted = _fit(choices, ordinary, with_hint=True)
    return _simpler_unless_worse(plain, hinted), Crowd(plain.weights, hinted.weights)


def fit_person(choices: Sequence[Array], crowd: Crowd) -> Array:
    plain = _fit(choices, crowd.plain, with_hint=False)
    hinted = _fit(choices, crowd.hinted, with_hint=True)
    return _simpler_unless_worse(plain, hinted)
