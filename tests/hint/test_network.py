from itertools import combinations, permutations
from pathlib import Path

import numba
import numpy as np
import pytest
from scipy.special import huber

from scatlab.calibration.train import backprop
from scatlab.calibration.train.equity_fit import first_equity
from scatlab.calibration.train.growing import grown, random_network
from scatlab.calibration.train.rollouts import SAMPLE
from scatlab.calibration.train.targets import GUESSES, LUCKS
from scatlab.engine.layout import new_record
from scatlab.engine.positions import SingleView
from scatlab.game.cards import DECK, score
from scatlab.game.position import Position
from scatlab.game.public import Drawn, next_seat
from scatlab.hint.net import layout
from scatlab.hint.net.inputs import INPUT_OFFSETS, ONE
from scatlab.hint.net.last_turn import FIRST_STEP_SCORE
from scatlab.hint.net.layout import (
    DRAW_STOCK,
    FIRST_EXTRA,
    FIRST_OUTCOME,
    FIXED_ONE,
    KNOCK_NOW,
    MOVES,
    OUTCOMES,
    OWN_31,
    PARTS,
    SAFE_OUTCOMES,
)
from scatlab.hint.net.model import load_model
from scatlab.hint.net.network import LEVEL, think
from scatlab.hint.net.older import LEAST_STEP
from scatlab.hint.net.outcomes import EVEN_SCORE
from tests.support.playing import decisions, records_of
from tests.support.positions import confused_model

RELEASED = Path(__file__).parent.parent / "released" / "model.json"
TABLES = [
    (["hint", "tips", "random", "threshold"], None),
    (["threshold:knock=31"] * 9, {"lives": 20, "bus": True, "trips": 30.5}),
    (["random", "card"], {"pat": True, "throw_back": "any", "trips": "none"}),
]


@numba.njit(_nrt=False)
def _think(views, networks, thoughts):
    think(views[0], 0, networks[0], thoughts[0])


def thought_of(position, network=None):
    view = SingleView()
    thoughts = new_record(layout.THOUGHT)
    view.show(position)
    _think(view.views, load_model().network if network is None else network, thoughts)
    return thoughts[0]


def changed(position, hand, drawn):
    seen = position.rules, position.lives, position.dealer, position.upcard, position.turns
    return Position(*seen, position.seat, hand, drawn)


@pytest.fixture(scope="module")
def positions():
    records = [record for agents, rules in TABLES for record in records_of(agents, 1, rules=rules, most=12)]
    found = [hand.position() for record in records for hand, _ in decisions(record)]
    assert any(position.reshuffled for position in found)
    return found[:: len(found) // 400]


def exact_outputs(floats, inputs):
    """The slow, obvious twin of the network, in 64-bit floats."""
    layer = inputs / ONE
    for depth in range(4):
        layer = layer @ floats[f"weights{depth}"] + floats[f"bias{depth}"]
        layer = layer.clip(0) if depth < 3 else layer
    return layer


def floats_of(part):
    floats = {name: part[name][0].astype(float) for name in part.dtype.names}
    return floats | {"weights0": floats["weights0"] * ONE / FIXED_ONE, "bias0": floats["bias0"] / FIXED_ONE}


def steps_up_to(score):
    return np.array([*range(FIRST_STEP_SCORE, 31), 30.5]) <= score


def worth(outputs, score):
    """What a final score is worth to an older network on a last turn, in plain arithmetic."""
    steps = LEAST_STEP + outputs[FIRST_EXTRA : FIRST_OUTCOME - 1] ** 2
    last = outputs[FIRST_OUTCOME - 1] * (score == 31)
    return LEAST_STEP * min(score, FIRST_STEP_SCORE) + steps @ steps_up_to(score) + last


def outcomes_of(outputs, move, score, is_last_turn, hands_on):
    """The chance of each outcome after a move that leaves this score, in plain arithmetic."""
    if score == 31:
        return np.eye(OUTCOMES)[OWN_31]
    log_odds = outputs[FIRST_OUTCOME:].reshape(MOVES, OUTCOMES)[move if hands_on or not is_last_turn else KNOCK_NOW]
    weights = (1 + log_odds.astype(float) / 32) ** 32
    if is_last_turn:
        steps = 1 + outputs[FIRST_EXTRA : FIRST_OUTCOME - 1] ** 2
        weights[:SAFE_OUTCOMES] *= steps[steps_up_to(score)].prod() / steps[steps_up_to(EVEN_SCORE)].prod()
    return weights / weights.sum()


def chance_with(position, equity, losses):
    """The slow, obvious twin of the table of chances. `losses` are by seat."""
    lives = [max(count - losses.get(seat, 0), 0) for seat, count in enumerate(position.lives)]
    if not lives[position.seat]:
        return 0
    order = [next_seat(next_seat(position.dealer, lives), lives)]
    while len(order) < np.count_nonzero(lives):
        order.append(next_seat(order[-1], lives))
    by_lives = {seat: equity["by_own_lives" if seat == position.seat else "by_lives"][len(order)] for seat in order}
    strengths = {seat: by_lives[seat][lives[seat]] * equity["by_order"][len(order), k] for k, seat in enumerate(order)}
    return strengths[position.seat] / sum(strengths.values())


def test_each_outcome_is_priced_by_the_lives_that_it_leaves(positions):
    network = random_network(3)
    network["equity"] = load_model().equity
    network["equity"]["by_own_lives"] **= 1.2
    for position in positions:
        own = position.seat
        following = next_seat(own, position.lives)
        others = {seat: 1 for seat, lives in enumerate(position.lives) if lives and seat != own}
        knocker = following if position.knocker is None else position.knocker
        rest = [{seat: 1} for seat in others if seat not in (following, knocker)] or [{}]
        losses = [
            [{following: 1}],
            rest,
            [{knocker: 2}],
            [others],
            [{own: 1}],
            [{own: 2}],
            [others | {following: 0, own: 1}],
            [others | {next_seat(following, position.lives): 0, own: 1}],
        ]
        wanted = [np.mean([chance_with(position, network["equity"][0], each) for each in ways]) for ways in losses]
        assert thought_of(position, network)["prices"] == pytest.approx(wanted)


def test_values_and_risks_come_from_the_same_outcomes(positions):
    network = confused_model(has_outcomes=True).network
    for position in positions:
        thought = thought_of(position, network)
        after = position.knocker is not None, next_seat(position.seat, position.lives) != position.knocker
        for move in range(4 if position.drawn else MOVES):
            scores = [thought["points"][min(move, 3)] / 2]
            if move == DRAW_STOCK and position.knocker is not None:
                scores = [score_after_drawing(position, card) for card in unseen_in(position)]
            outputs = thought["outputs"].clip(-16, 32)
            outputs[:FIRST_OUTCOME] = thought["outputs"][:FIRST_OUTCOME]
            chances = np.mean([outcomes_of(outputs, move, score, *after) for score in scores], axis=0)
            assert thought["values"][move] == pytest.approx(chances @ thought["prices"], abs=1e-5)
            assert thought["risks"][move] == pytest.approx(chances[SAFE_OUTCOMES:].sum(), abs=1e-5)


def test_an_older_network_agrees_with_plain_arithmetic(positions):
    network = random_network(3)
    network["has_outcomes"] = False
    parts_met = set()
    for position in positions:
        thought = thought_of(position, network)
        name = "last_turn" if position.knocker is not None else "heads_up" if position.players == 2 else "general"
        parts_met.add(name)
        part = network[name][0]
        sums = part["bias0"].astype(int)
        for entry, row in zip(thought["inputs"]["flat"].astype("i2"), part["weights0"], strict=True):
            sums = (sums + entry * row).clip(-32768, 32767)
        outputs = sums / FIXED_ONE
        for depth in (1, 2, 3):
            outputs = outputs.clip(0) @ part[f"weights{depth}"] + part[f"bias{depth}"]
        assert thought["outputs"][MOVES:FIRST_OUTCOME] == pytest.approx(outputs[MOVES:FIRST_OUTCOME], abs=1e-4)
        if name == "last_turn":
            outputs[:MOVES] *= next_seat(position.seat, position.lives) != position.knocker
            outputs[:4] += [worth(outputs, points / 2) for points in thought["points"]]
        if name == "last_turn" and not position.drawn:
            draws = [score_after_drawing(position, card) for card in unseen_in(position)]
            outputs[DRAW_STOCK] += np.mean([worth(outputs, points) for points in draws])
        is_sure = name == "last_turn" and not position.drawn and thought["points"][:3].max() >= 2 * max(draws)
        if not position.drawn and not is_sure:
            assert thought["outputs"][DRAW_STOCK] == pytest.approx(outputs[DRAW_STOCK], abs=1e-4)
        handicaps = (outputs[:4] - thought["outputs"][:4]) / LEVEL
        assert handicaps == pytest.approx(handicaps.round().clip(0, 1), abs=0.02)
    assert parts_met == set(PARTS)


def four_cards(position):
    return [*position.hand, position.drawn.card if position.drawn else position.pile[-1]]


def unseen_in(position):
    return set(DECK) - {*four_cards(position), *position.pile, *(card for cards in position.known for card in cards)}


def score_after_drawing(position, card):
    return max(score(kept, position.rules.trips) for kept in combinations([*position.hand, card], 3))


def test_growing_an_older_network_keeps_its_ranking_of_draws_before_a_knock(positions):
    small = load_model(RELEASED).network
    large = grown(small, seed=1)
    assert abs(large["heads_up"]["weights0"][0, :, 128:]).mean() > 1
    for position in positions:
        if position.knocker is None and not position.drawn:
            stock, knock = thought_of(position, small)["outputs"][[DRAW_STOCK, KNOCK_NOW]]
            after = thought_of(position, large)["risks"]
            assert abs(stock - knock) < 0.01 or (after[DRAW_STOCK] < after[KNOCK_NOW]) == (stock > knock)


@pytest.mark.parametrize("has_outcomes", [False, True])
def test_among_level_throws_it_keeps_the_highest_score_and_throws_the_lowest_card(positions, has_outcomes):
    indifferent = new_record(layout.NETWORK)
    indifferent["specialised"] = True
    indifferent["has_outcomes"] = has_outcomes
    indifferent["equity"] = first_equity()
    for position in positions:
        if position.drawn and position.drawn.action == "stock":
            thought = thought_of(position, indifferent)
            four = four_cards(position)
            left = {card: score([kept for kept in four if kept != card], position.rules.trips) for card in four}
            expected = max(four, key=lambda card: (left[card], -card))
            if left[expected] < 31:
                assert four[thought["place"][thought["outputs"][:4].argmax()]] == expected


def test_the_odds_of_the_next_draw_are_those_of_the_unseen_cards(positions):
    for position in positions:
        thought = thought_of(position)
        trips = position.rules.trips
        four = four_cards(position)
        unseen = unseen_in(position)
        for throw, place in enumerate(thought["place"]):
            kept = four[:place] + four[place + 1 :]
            now = score(kept, trips)
            after = [max(score([*pair, card], trips) for pair in combinations(kept, 2)) for card in unseen]
            better = np.array([points for points in after if points > now])
            assert thought["points"][throw] == 2 * now
            for name, wanted in {
                "gain": 8 * (better - now).sum(),
                "improves": 64 * len(better),
                "reaches_25": 64 * (better >= 25).sum(),
                "reaches_31": 128 * (better == 31).sum(),
            }.items():
                assert -1.1 < thought["inputs"][name][throw] - wanted / len(unseen) <= 0, name


def test_the_order_of_the_hand_changes_no_input(positions):
    for position in positions[::4]:
        orders = [thought_of(changed(position, hand, position.drawn)) for hand in permutations(position.hand)]
        assert len({thought["inputs"]["flat"].tobytes() for thought in orders}) == 1


def test_taking_the_discard_changes_no_input(positions):
    for position in positions:
        if not position.drawn:
            taken = changed(position, position.hand, Drawn("take", position.pile[-1]))
            assert (thought_of(taken)["inputs"]["flat"] == thought_of(position)["inputs"]["flat"]).all()


@pytest.mark.slow
@pytest.mark.parametrize("name", PARTS)
def test_backpropagation_gives_the_slope_of_the_loss(positions, name):
    random = np.random.default_rng(1)
    part = random_network(1)[name]
    tried = [0, 1, DRAW_STOCK, KNOCK_NOW]
    scores = [12, 31, 24, 30.5]
    samples = np.zeros(20, SAMPLE)
    samples["inputs"] = [thought_of(position)["inputs"]["flat"] for position in positions[:20]]
    samples["inputs"][:, INPUT_OFFSETS["still_to_move"]] = hands_on = np.arange(20) % 2
    samples["results"] = random.random((20, MOVES))
    samples["outcomes"] = random.dirichlet(np.ones(OUTCOMES), (20, MOVES))
    samples["prices"] = random.random((20, OUTCOMES))
    samples["luck"] = random.normal(size=(20, LUCKS)) * (name != "last_turn")
    samples["truths"] = random.random((20, GUESSES))
    samples["points"][:, tried] = 2 * np.array(scores)
    samples["taught"] = np.nan
    samples["taught"][:, [0, KNOCK_NOW]] = [0.1, 0]
    samples["stake"] = 0.25
    samples["tried"] = sum(1 << move for move in tried)
    samples["best"] = DRAW_STOCK
    samples["part"] = PARTS.index(name)
    gradient = new_record(layout.part_layers(name, "f4"))
    backward = new_record(backprop.backward_layers(name))
    backprop.transpose_layers(part, backward)
    backprop.sum_gradients(part, backward, gradient, samples)

    def loss_of(sample, outputs, hands_on):
        after = name == "last_turn", hands_on
        chances = np.array([outcomes_of(outputs, *each, *after) for each in zip(tried, scores, strict=True)])
        values = chances @ sample["prices"] / 0.25
        misses = values - sample["results"][tried] / 0.25
        misses[2] += outputs[backprop.FIRST_LUCK : FIRST_OUTCOME] @ sample["luck"]
        weights = np.take(backprop.MOVE_WEIGHTS, tried)
        total = weights @ (misses - np.average(misses, weights=weights)) ** 2 / 2
        total += backprop.LEVEL_WEIGHT * misses[2] ** 2 / 2
        for row in (0, 2, 3):
            total -= backprop.OUTCOME_WEIGHTS[tried[row]] * sample["outcomes"][tried[row]] @ np.log(chances[row])
        miss = 0.1 - (values[0] - values[3])
        total += backprop.TEACHER_WEIGHT * huber(backprop.MOST_MISS, miss) / (1 + (0.1 / backprop.TAUGHT_GAP) ** 2)
        guesses = outputs[FIRST_EXTRA : FIRST_EXTRA + GUESSES] - sample["truths"]
        return total + backprop.GUESS_WEIGHTS[PARTS.index(name)] * guesses @ guesses / 2

    def loss(floats):
        return sum(map(loss_of, samples, exact_outputs(floats, samples["inputs"]), hands_on))

    floats = floats_of(part)
    floats["bias0"] -= 1e-6  # a whole-number sum of exactly 0 is on the rectifier's corner, and counts as off
    for field, weights in floats.items():
        step = 1e-9 * random.normal(size=weights.shape)
        slope = (loss(floats | {field: weights + step}) - loss(floats)) / 1e-9
        assert (gradient[field][0] * step).sum() / 1e-9 == pytest.approx(slope, rel=0.05, abs=0.01), (
            field
        )  # exp(x) stands in for the weights
