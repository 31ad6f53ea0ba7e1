from itertools import combinations, permutations

import numba
import numpy as np
import pytest

from scatlab.calibration.train import backprop
from scatlab.calibration.train.rollouts import SAMPLE
from scatlab.engine.layout import new_record
from scatlab.engine.positions import SingleView
from scatlab.game.cards import DECK, score
from scatlab.game.position import Position
from scatlab.game.public import Drawn
from scatlab.hint.net.layout import FIXED_ONE, FLOAT_NETWORK, KNOCK_NOW, KNOCK_SAFETY, MOVES, ONE, OUTLOOK, THOUGHT
from scatlab.hint.net.model import load_model
from scatlab.hint.net.network import think
from tests.support.playing import decisions, records_of

TABLES = [
    (["hint", "tips", "random", "threshold"], None),
    (["threshold:knock=31"] * 9, {"lives": 20, "bus": True, "trips": 30.5}),
    (["random", "card"], {"pat": True, "throw_back": "any", "trips": "none"}),
]


@numba.njit(_nrt=False)
def _think(views, networks, thoughts):
    think(views[0], 0, networks[0], thoughts[0])


def thought_of(position):
    view = SingleView()
    thoughts = new_record(THOUGHT)
    view.show(position)
    _think(view.views, load_model().network, thoughts)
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


def floats_of(network):
    floats = {name: network[name][0].astype(float) for name in FLOAT_NETWORK.names}
    return floats | {"weights0": floats["weights0"] * ONE / FIXED_ONE, "bias0": floats["bias0"] / FIXED_ONE}


def test_the_network_agrees_with_plain_arithmetic(positions):
    network = load_model().network[0]
    for position in positions:
        thought = thought_of(position)
        sums = network["bias0"].astype(int)
        for entry, row in zip(thought["inputs"]["flat"].astype("i2"), network["weights0"], strict=True):
            sums = (sums + entry * row).clip(-32768, 32767)
        layer = sums / FIXED_ONE
        for depth in (1, 2, 3):
            layer = layer.clip(0) @ network[f"weights{depth}"] + network[f"bias{depth}"]
        assert thought["outputs"] == pytest.approx(layer, abs=1e-4)


def test_the_odds_of_the_next_draw_are_those_of_the_unseen_cards(positions):
    for position in positions:
        thought = thought_of(position)
        trips = position.rules.trips
        four = [*position.hand, position.drawn.card if position.drawn else position.pile[-1]]
        unseen = set(DECK) - {*four, *position.pile, *(card for cards in position.known for card in cards)}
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


def test_backpropagation_gives_the_slope_of_the_loss(positions):
    random = np.random.default_rng(1)
    network = backprop.random_network(1)
    samples = np.zeros(20, SAMPLE)
    samples["inputs"] = [thought_of(position)["inputs"]["flat"] for position in positions[:20]]
    samples["results"] = random.normal(size=(20, MOVES))
    samples["stake"] = 0.25
    samples["tried"] = 0b110011
    samples["best"] = 1
    samples["self_play"] = 1
    samples["knock_safe"] = 1
    gradient = new_record(FLOAT_NETWORK)
    backprop.sum_gradients(network, new_record(backprop.BACKWARD), gradient, samples, np.arange(20))

    def loss(floats):
        outputs = exact_outputs(floats, samples["inputs"])
        misses = (outputs[:, :MOVES] - samples["results"])[:, [0, 1, 4, KNOCK_NOW]]
        moves = ((misses - misses.mean(axis=1, keepdims=True)) ** 2).sum() / 2
        outlook = ((outputs[:, OUTLOOK] - samples["results"][:, 1]) ** 2).sum() / 2
        safety = np.log1p(np.exp(-outputs[:, KNOCK_SAFETY])).sum()
        return moves + backprop.OUTLOOK_WEIGHT * outlook + backprop.SAFETY_WEIGHT * safety

    floats = floats_of(network)
    for name, weights in floats.items():
        step = 1e-9 * random.normal(size=weights.shape)
        slope = (loss(floats | {name: weights + step}) - loss(floats)) / 1e-9
        assert (gradient[name][0] * step).sum() / 1e-9 == pytest.approx(slope, rel=0.02, abs=1e-3), name
