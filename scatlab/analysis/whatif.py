"""`scatlab.whatif`: every move of a position, played out against a field."""

from collections.abc import Callable, Sequence
from contextlib import closing
from threading import local
from typing import NamedTuple

import numpy as np

from scatlab import values
from scatlab.agents.base import Agent
from scatlab.analysis.ranges import reading_notes
from scatlab.analysis.rest_of_game import Chances, outcome_codes, play_on, standing_of
from scatlab.analysis.seats import SLOW_AGENT, PositionLike, agents_by_seat, as_position, other_seats
from scatlab.analysis.strangers import ImaginedHands, Stranger
from scatlab.analysis.whatif_result import Option, WhatIf
from scatlab.engine.layout import Array
from scatlab.errors import ScatlabError, keeping_notes, note
from scatlab.game.cards import Card, score
from scatlab.game.position import Position
from scatlab.game.rules import RulesLike
from scatlab.hint.advice.situations import Situation, assume
from scatlab.hint.agents.hint import HintAgent
from scatlab.hint.agents.search import chances_after
from scatlab.hint.net.model import Model, ModelLike, load_model
from scatlab.registry import AgentLike
from scatlab.search.hidden_hands import HiddenHands
from scatlab.search.questions import HANDS, Questioner, hand_numbers
from scatlab.search.reading import Reading
from scatlab.search.rollouts import Rollouts, legal_moves, mean_and_error
from scatlab.stats import Z95
from scatlab.threads import IsStopped, thread_count, thread_map

Progress = Callable[[float, float], None]  # work done, work in all
MIN_ROLLOUTS = 30
MAX_ROLLOUTS = 5_000_000
_USUAL_SECONDS = 0.8  # by the agents' stated costs, never by the clock
_ROLLOUTS_A_GAME = 10  # about so many cost as much as one whole game
_ROLLOUT_OVERHEAD = 4e-7  # seconds to deal and copy one
_JOB_SECONDS = 0.05
_LEAST_GAMES = 100
_DEALS_FOR_HOLDINGS = 10_000
_HANDS_A_ROLLOUT = 10  # a slow agent is asked about a sample of hands: this many for each rollout
_LEAST_HANDS = 2000
_STRANGERS_HANDS = (20_000, 300_000)  # the least and the most in the sample of a stranger's hands
_STRANGERS_HANDS_A_ROLLOUT = 2
_FEW_DEALS = 25


class _Played(NamedTuple):
    outcomes: Array  # by deal and move, from `outcome_codes`
    weights: Array  # by deal
    holdings: Array  # by other seat, the weight of the deals that gave it each hand


def _rollout_seconds(position: Position, agents: Sequence[Agent]) -> float:
    game = sum(agent.cost for agent, lives in zip(agents, position.lives, strict=True) if lives)
    return game / _ROLLOUTS_A_GAME + _ROLLOUT_OVERHEAD


def _usual_rollouts(position: Position, agents: Sequence[Agent]) -> int:
    count = _USUAL_SECONDS / (len(legal_moves(position)) * _rollout_seconds(position, agents))
    return int(min(max(float(f"{count:.1g}"), 100), 200_000))


def _holdings(position: Position, deals: Array) -> Array:
    hands = [hand_numbers(deals["cards"][:, seat]) for seat in other_seats(position)]
    return np.array([np.bincount(numbers, deals["weight"], len(HANDS)) for numbers in hands])


def _play(
    hidden: HiddenHands, agents: Sequence[Agent], rollouts: int, seed: int, threads: int, progress: Progress | None
) -> _Played:
    position = hidden.position
    moves = list(legal_moves(position))
    deals_a_job = max(256, int(_JOB_SECONDS / (len(moves) * _rollout_seconds(position, agents))))
    per_thread = local()

    def work(start: int, stopped: IsStopped) -> _Played:
        if not hasattr(per_thread, "rollouts"):
            per_thread.rollouts = Rollouts(position.rules, [agent.policy() for agent in agents])
        deals = hidden.deal(min(deals_a_job, rollouts - start), np.random.default_rng([seed, 1, start]))
        lives = per_thread.rollouts.play(position, moves, deals)
        return _Played(outcome_codes(position.lives, lives), deals["weight"].copy(), _holdings(position, deals))

    spare_deals = hidden.deal(max(1, _DEALS_FOR_HOLDINGS - rollouts), np.random.default_rng([seed, 2]))
    holdings = _holdings(position, spare_deals)
    outcomes = []
    weights = []
    thread_safe = all(agent.thread_safe for agent in agents)
    with closing(thread_map(work, range(0, rollouts, deals_a_job), threads, lambda job: thread_safe)) as parts:
        for part in parts:
            outcomes.append(part.outcomes)
            weights.append(part.weights)
            holdings += part.holdings
            if progress:
                progress(min(len(weights) * deals_a_job, rollouts), rollouts)
    return _Played(np.concatenate(outcomes), np.concatenate(weights), holdings / holdings.sum(axis=1, keepdims=True))


def _table_applies(model: Model, position: Position, agents: Sequence[Agent]) -> bool:
    """The model's table of chances is that of a game among Hints, under the rules that it was calibrated for."""
    hint = HintAgent("hint", model).identity
    return all(agent.identity == hint for agent in agents) and not model.caveat(position.rules, position.players)


def _expected_first(position: Position) -> Sequence[int]:
    """The places of the legal moves. Between equal throws, a person expects the highest score and the lowest card."""
    if not position.drawn:
        return range(len(position.actions()))
    cards = (*position.hand, position.drawn.card)
    scores = [score([card for card in cards if card != throw], position.rules.trips) for throw in cards]
    return sorted(range(len(position.throws())), key=lambda place: (-scores[place], cards[place]))


def _options(position: Position, played: _Played, codes: Array, shares: Array, after: Chances) -> list[Option]:
    """`shares` has the chance of each of the outcomes `codes`, by move."""
    by_code = np.zeros(codes.max() + 1)
    by_code[codes] = after.chance
    chances = by_code[played.outcomes]
    value, error = mean_and_error(chances, played.weights)
    order = sorted(_expected_first(position), key=lambda index: -value[index])
    best = order[0]
    gap, gap_error = mean_and_error(chances[:, [best]] - chances, played.weights)
    margin = Z95 * np.hypot(error, after.error(shares))
    gap_margin = Z95 * np.hypot(gap_error, after.error(shares[best] - shares))
    lives = np.array([standing_of(code, position.lives, position.dealer).lives for code in codes.tolist()])
    loses_life = shares @ (lives[:, position.seat] < position.lives[position.seat])
    columns = (
        value,
        np.maximum(value - margin, 0),
        np.minimum(value + margin, 1),
        gap,
        gap - gap_margin,
        gap + gap_margin,
        loses_life,
    )
    rows = np.round(np.transpose(columns), 6).tolist()
    options = [Option(move, *row) for move, row in zip(legal_moves(position), rows, strict=True)]
    return [options[index] for index in order]


def _reading(agent: Agent, rollouts: int) -> Reading:
    if isinstance(agent, Stranger):
        return agent.reading(int(np.clip(_STRANGERS_HANDS_A_ROLLOUT * rollouts, *_STRANGERS_HANDS)))
    sample = max(_LEAST_HANDS, _HANDS_A_ROLLOUT * rollouts)
    return Reading(agent.policy(), most=sample if agent.cost > SLOW_AGENT else None)


def _note_doubts(hidden: HiddenHands, agents: Sequence[Agent], weights: Array) -> None:
    notes = reading_notes(hidden, agents)
    notes += dict.fromkeys(caveat for agent in agents if (caveat := agent.caveat(hidden.position.rules)))
    if weights.sum() ** 2 < _FEW_DEALS * (weights @ weights):
        notes.append("A few deals carry nearly all the weight, so the intervals are too narrow. Raise --rollouts.")
    for text in notes:
        note(text)


@keeping_notes()
def whatif(
    position: PositionLike | str | Sequence[str | Card],
    *,
    field: AgentLike | Sequence[AgentLike] | None = None,
    me: AgentLike = "hint",
    rollouts: int | str | None = None,
    seed: int | str | None = None,
    model: ModelLike = None,
    rules: RulesLike = None,
    threads: int | str | None = None,
    progress: Progress | None = None,
    top: str | Card | None = None,
    drawn: str | Card | None = None,
    players: int | str | None = None,
    turn: int | str | None = None,
    place: int | str | None = None,
    lives: int | str | Sequence[int | str] | None = None,
    knocked: bool | int | str = False,
    next_took: str | Sequence[str | Card] | None = None,
) -> WhatIf:
    """Plays every legal move out `rollouts` times, on the same deals of the cards that you cannot see.

    `position` is a whole position (a dict, or the Path of a JSON file), or else your three cards, with `top` and the
    options after it as for `Hint.ask`. `field` plays the other seats, and `me` plays your later moves. Without a field,
    each other seat may be any kind of player, and nothing is read from turns that had to be made up.
    """
    said = Situation(position, top, drawn, players, turn, place, lives, knocked, next_took, rules)
    if isinstance(position, str) and position.lower().endswith(".json"):
        raise ScatlabError(f"a text is read as your cards. Give a file as a path: pathlib.Path({position!r})")
    if isinstance(position, str | Sequence):
        found, assumed = assume(said, with_takes=field is not None)
    elif knocked or any(value is not None for value in (top, drawn, players, turn, place, lives, next_took)):
        raise ScatlabError("a whole position says everything, so leave out top, drawn, players and the like")
    else:
        found = as_position(position, rules)
        assumed = []
    agents = agents_by_seat(found, field, me, model)
    count = _usual_rollouts(found, agents)
    if rollouts is not None:
        count = values.whole(rollouts, "rollouts", MIN_ROLLOUTS, MAX_ROLLOUTS)
    chosen_seed = values.read_seed(seed)
    thread_total = thread_count(threads)
    hint_model = load_model(model)

    is_made_up = field is None and isinstance(position, str | Sequence)
    readings = [_reading(agent, count) for agent in agents]
    random = np.random.default_rng([chosen_seed, 0])
    hidden = (ImaginedHands if is_made_up else HiddenHands)(found, readings, Questioner(), random)
    played = _play(hidden, agents, count, chosen_seed, thread_total, progress)
    totals = np.array([np.bincount(column, played.weights, 4 ** len(found.lives)) for column in played.outcomes.T])
    codes = np.flatnonzero(totals.any(axis=0))
    shares = totals[:, codes] / played.weights.sum()
    standings = [standing_of(code, found.lives, found.dealer) for code in codes.tolist()]
    # Nothing is known of how strangers will play later hands, so they are taken to be the Hint's equals.
    later_agents = [HintAgent("hint", hint_model) if isinstance(agent, Stranger) else agent for agent in agents]
    if _table_applies(hint_model, found, later_agents):
        chance = chances_after(hint_model, found, found.seat, np.array([standing.lives for standing in standings]))
        after = Chances(chance, np.zeros(len(chance)), 0)
    else:
        games = max(_LEAST_GAMES, played.outcomes.size // _ROLLOUTS_A_GAME)
        after = play_on(
            found.rules,
            later_agents,
            found.seat,
            standings,
            shares.max(axis=0),
            games=games,
            seed=chosen_seed,
            threads=thread_total,
        )
    _note_doubts(hidden, agents, played.weights)
    return WhatIf(
        found,
        _options(found, played, codes, shares, after),
        dict(zip(other_seats(found), played.holdings, strict=True)),
        labels=[agent.label for agent in agents],
        rollouts=count,
        games=after.games,
        seed=chosen_seed,
        assumed=assumed,
    )
