"""The expert and `exploit`."""

import numpy as np
import pytest

import scatlab
from scatlab.analysis.exploit import exploit
from scatlab.game.records import read_position
from scatlab.hint.agents.expert import Expert
from scatlab.hint.agents.search import move_values
from scatlab.hint.net.model import load_model
from scatlab.registry import make_agent
from scatlab.search.hidden_hands import true_deals
from scatlab.search.mixture import mixture
from scatlab.search.rollouts import Rollouts, legal_moves
from tests.support.playing import decisions, records_of


@pytest.fixture(scope="module")
def expert():
    return Expert(load_model())


def test_each_part_of_a_mixture_plays_as_it_does_alone():
    parts = [make_agent(name).policy() for name in ("hint", "tips", "suit-commit", "opponent-aware")]
    mixed = mixture("mixed", parts)
    hand, _ = next(decisions(records_of(["tips"] * 3, 1, most=1)[0]))
    deals = true_deals(hand, 400, np.random.default_rng(1))

    def lives_against(policy):
        policies = [parts[0] if seat == hand.seat else policy for seat in range(3)]
        return Rollouts(hand.rules, policies).play(hand.position(), ["stock"], deals)

    alone = [lives_against(part) for part in parts]
    chosen = np.arange(len(deals)) % len(parts)
    deals["memory"] = np.array(list(mixed.first_memory(np.ones(len(parts)))))[chosen, None]
    together = lives_against(mixed)
    assert (together == np.array(alone)[chosen, np.arange(len(deals))]).all()
    assert (alone[0] != alone[1]).any()


def test_the_expert_values_every_legal_move_and_answers_alike_whatever_it_was_asked_before(expert):
    rules = {"pat": True, "throw_back": "any"}
    records = records_of(["hint", "tips"], 1, rules=rules, most=2)
    positions = [hand.position() for record in records for hand, _ in decisions(record)][-8:]
    verdicts = [expert.verdict(position, {}) for position in positions]
    for position, verdict in reversed(list(zip(positions, verdicts, strict=True))):
        values = move_values(position, expert(position))
        assert values == pytest.approx(verdict.values, abs=1e-12)
        assert list(values) == list(legal_moves(position)) and max(values, key=values.get) == verdict.move


def test_the_expert_reads_a_hand_from_the_cards_taken(expert):
    # Seat 1 took two high spades and threw a third spade, so it holds at least 27. The knock would lose the game.
    turns = [
        {"seat": 1, "action": "take", "card": "KS", "throw": "2H"},
        {"seat": 0, "action": "stock", "throw": "QS"},
        {"seat": 1, "action": "take", "card": "QS", "throw": "6S"},
    ]
    fields = {"dealer": 0, "lives": [1, 1], "upcard": "KS", "seat": 0, "hand": "TD 9D 5D", "turns": turns}
    verdict = expert.verdict(read_position(fields), {})
    assert verdict.move == "stock" and verdict.values["knock"] < 0.3


@pytest.mark.parametrize(("opponent", "low", "high"), [("random", 0.8, 1), ("threshold:knock=21", 0, 0.01)])
def test_the_expert_learns_from_earlier_hands_how_a_player_plays(expert, opponent, low, high):
    """One hand says little, since a random player's few moves may all be sensible. So it is judged after four."""
    chances = []

    def watcher(view):
        if len(view.past_hands) == 4 and "noted" not in view.memory:
            view.memory["noted"] = True
            chances.append(expert.beliefs(view)[1 - view.seat][-1])  # `random` is the last kind, and starts at 2%
        return max(view.throws, key=view.score_without) if view.drawn else "stock"

    scatlab.run([watcher, opponent], games=12, seed=1, rules={"lives": 9})
    assert len(chances) > 6 and low <= np.median(chances) <= high


def test_the_expert_plays_the_same_games_from_the_same_seed():
    table = ["hint:level=expert", "threshold:knock=12"]
    with pytest.warns(UserWarning, match="not calibrated"):
        first, second = (scatlab.run(table, games=4, seed=1, rules={"lives": 1}, threads=count) for count in (1, 2))
    assert first.summary.equals(second.summary)


def test_exploit_is_fixed_by_its_seed_and_finds_more_than_the_hint_in_a_rigid_player():
    options = {"players": 2, "games": 8, "seed": 1, "rules": {"lives": 1}}
    with pytest.warns(UserWarning, match="not calibrated"):
        found = exploit("threshold:knock=20", threads=1, **options)
        assert found == exploit("threshold:knock=20", threads=2, **options)
    assert found.games == 8 and 0 < found.changed < 0.5
    assert 0 < found.search_gain < found.gain and found.ci95[0] < found.gain < found.ci95[1]
    assert found.wins_ci95[0] < 0.5 + found.gain < found.wins_ci95[1]


def test_ctrl_c_keeps_the_games_that_exploit_finished():
    def stop(done, total):
        if done == 2:
            raise KeyboardInterrupt

    found = exploit("threshold:knock=12", players=2, seed=1, threads=1, progress=stop)
    assert found.interrupted and found.games == 2


def test_no_interval_of_exploit_passes_all_the_games():
    found = exploit("random", players=2, games=2, seed=1, threads=1)
    assert found.gain > 0.4 and -0.5 <= found.ci95[0] < found.ci95[1] == 0.5


@pytest.mark.parametrize(
    ("agent", "options", "message"),
    [
        ("hint", {"minutes": 1, "games": 10}, "either minutes or games"),
        ("hint", {"players": 1}, "players must be"),
        ("hint", {"minutes": "soon"}, "minutes must be a number"),
    ],
)
def test_exploit_refuses_bad_input(agent, options, message):
    with pytest.raises(scatlab.ScatlabError, match=message):
        exploit(agent, **options)
