"""The search alone, on made-up win rates whose best is known."""

import numpy as np
import pytest

from scatlab import ScatlabError
from scatlab.tuning.optimiser import FEWEST_USEFUL_GAMES, Optimiser
from scatlab.tuning.parameters import RangeSpace, read_range, read_ranges


def search(win_rate, ranges, games, seed):
    """The best candidate, and the stages that found it. Win rates are as noisy as real games with unshared deals."""
    random = np.random.default_rng(seed)
    shares = []
    stages = set()

    def judge(stage, candidates, share):
        assert len({repr(candidate) for candidate in candidates}) == len(candidates) > 1
        shares.append(share)
        stages.add(stage)
        each = max(1, int(share * games / len(candidates)))
        return [random.binomial(each, win_rate(**candidate)) / each for candidate in candidates]

    best = Optimiser(judge, games // FEWEST_USEFUL_GAMES, seed).search_everywhere(RangeSpace(read_ranges(ranges)))
    assert sum(shares) < 1 + 1e-9
    return best, stages


@pytest.mark.parametrize("seed", range(8))
def test_it_leaves_a_broad_hill_for_a_narrow_higher_one_at_the_edge(seed):
    def win_rate(knock, gain, reach):
        by_knock = 0.305 if knock == 31 else 0.3 - 0.0008 * (knock - 24) ** 2
        return by_knock - 0.0004 * (gain - 6) ** 2 - 0.0002 * (reach - 20) ** 2

    best, _ = search(win_rate, {"knock": "12..31", "gain": "1..15", "reach": "10..31"}, 16_000_000, seed)
    assert win_rate(**best) > 0.303


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.slow
def test_it_tunes_whole_numbers_real_numbers_and_choices_together(seed):
    def win_rate(count, weight, style, bold, idle):
        lost = 0.1 * ((count - 7000) / 10_000) ** 2 + 2 * (weight + 0.03) ** 2
        return 0.3 - lost - 0.01 * (style != "c") - 0.01 * (not bold)

    ranges = {"count": "0..10000", "weight": "-0.1..0.2", "style": "a,b,c,d", "bold": [False, True], "idle": "0..1.0"}
    best, _ = search(win_rate, ranges, 20_000_000, seed)
    assert win_rate(**best) > 0.298
    assert [type(value) for value in best.values()] == [int, float, str, bool, float]
    assert best["weight"] == round(best["weight"], 3)


def test_one_real_parameter_is_enough():
    best, _ = search(lambda share: 0.3 - 0.2 * (share - 0.8) ** 2, {"share": "0..1.0"}, 5_000_000, 1)
    assert best["share"] == pytest.approx(0.8, abs=0.07)


def test_a_few_candidates_are_all_played_off():
    best, stages = search(lambda knock: 0.3 if knock == 19 else 0.25, {"knock": "17..31"}, 200_000, 1)
    assert best == {"knock": 19}
    assert stages == {"playoff"}


@pytest.mark.parametrize(
    ("given", "kind", "spread"),
    [
        ("12..31", "whole", [12, 22, 31]),
        (" -1 .. 1 ", "whole", [-1, 0, 1]),
        (range(3, 5), "whole", [3, 4]),
        ("0..1.0", "real", [0.0, 0.5, 1.0]),
        ("1e-5..3e-5", "real", [1e-5, 2e-5, 3e-5]),
        ("0..1:0.25", "steps", [0, 0.5, 1]),
        (range(30, 0, -10), "steps", [10, 20, 30]),
        ("25,21,23", "choices", [21, 23, 25]),
        ("a, b,c,d", "choices", ["a", "b", "c", "d"]),
        ("true,false", "choices", [True, False]),
    ],
)
def test_each_kind_of_range_is_read_and_written(given, kind, spread):
    span = read_range(given)
    assert span.kind == kind
    assert span.spread(3) == spread
    assert read_range(str(span)) == span


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ("31..12", "must go up"),
        ("5..5", "must go up"),
        ("25", "two or more choices"),
        ("", "two or more choices"),
        ("17..", "write a range like"),
        ("a,a", "given twice"),
        ("1..1e400", "each part"),
        ("1..20.000", "ambiguous"),
        ("0..1,5", "ambiguous"),
        ([f"name{number}" for number in range(51)], "the limit is 50"),
    ],
)
def test_a_bad_range_is_refused_by_name(given, message):
    with pytest.raises(ScatlabError, match=f"knock: .*{message}"):
        read_ranges({"knock": given})
