from dataclasses import replace
from functools import cache

import pytest

import scatlab
from scatlab.lab.play.cells import Counts

AGENTS = ["random", "threshold:knock=25", "opponent-aware", "tips"]
LONG = "threshold:by_turn=19/20/21/22/23/24/25,by_players=25/24/{},collecting=suit,discarding=weigh,caution=0.25"
DESIGNS = {
    "table": {"agents": AGENTS, "games": 20_000, "rules": {"bus": True}},
    "equals": {"agents": ["threshold"] * 3},
    "nine seats": {"agents": [LONG.format(23), LONG.format(22), *["tips"] * 7]},
    "no knocks": {"agents": ["threshold:knock=31"] * 2, "games": 1},
    "round robin": {"kind": "round robin", "agents": AGENTS, "games": 20_000},
    "swept round robin": {"kind": "round robin", "agents": AGENTS, "sweep": {"players": [2, 4]}, "games": 100},
    "gauntlet": {"agents": AGENTS, "field": "tips", "games": 20_000},
    "lone gauntlet": {"agent": "tips", "field": "random", "games": 100},
    "sweep": {"agent": "threshold", "sweep": {"knock": [17, 24, 25, 31]}, "games": 5000},
    "rule sweep": {"agent": "tips", "sweep": {"knock_tie": ["safe", "loses"], "bus": [False, True]}, "games": 100},
    "close rules": {"agent": "tips", "field": "threshold", "sweep": {"turn_limit": [100, 200]}, "games": 100},
    "grid": {"agent": "threshold", "sweep": {"knock": [17, 21, 25], "players": [2, 4]}, "games": 5000},
    "cube": {"agent": "threshold", "sweep": {"knock": "10..30", "min_gain": [1, 4], "lives": "1..8"}, "games": 1},
}


@pytest.fixture(scope="session")
def sample():
    """Results by the name of their design. With `played`, only that many cells have games."""

    @cache
    def results(name, played=None):
        if played is None:
            return scatlab.experiment({"games": 1000, "seed": 7, **DESIGNS[name]})
        cells = results(name).cells
        emptied = [replace(cell, counts=Counts.empty(cell.seats)) for cell in cells[played:]]
        return replace(results(name), cells=(*cells[:played], *emptied), rechecks={})

    return results


@pytest.fixture(params=DESIGNS)
def any_results(request, sample):
    return sample(request.param)


QUICKLY_REPORTED = ("table", "no knocks", "round robin", "grid")


@pytest.fixture(
    params=[pytest.param(name, marks=[pytest.mark.slow] * (name not in QUICKLY_REPORTED)) for name in DESIGNS]
)
def reported(request, sample):
    return sample(request.param)
