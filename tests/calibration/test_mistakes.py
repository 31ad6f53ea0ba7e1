from dataclasses import replace

import numpy as np
import pytest

from scatlab import Hint, Rules
from scatlab.calibration.assess.mistakes import plain_mistakes
from scatlab.calibration.matches import Matches
from scatlab.hint.net.model import load_model
from tests.support.positions import confused_model


def mistakes_of(model, seconds):
    return plain_mistakes(model, Matches(Rules(), 48, 1), range(2, 10), seconds).set_index("players")


@pytest.mark.slow
def test_the_shipped_hint_makes_neither_plain_mistake_at_any_size_of_table():
    found = mistakes_of(load_model(), seconds=1.5)
    assert (found["sure_discards"] > 0).all() and (found["made_hands"] > 1000).all()
    assert found["refused"].sum() == found["broken_for_nothing"].sum() == 0


def test_the_counts_do_find_mistakes():
    """With no stake in a life, every move is priced at nothing."""
    model = confused_model()
    equity = model.equity.copy()
    equity["by_lives"][..., 2:] = equity["by_lives"][..., 1:2] * (1 + 1e-6) ** np.arange(1, 21)
    equity["by_own_lives"] = equity["by_lives"]
    found = mistakes_of(replace(model, equity=equity), seconds=0.2).sum()
    assert found["refused"] > 0 and found["broken_for_nothing"] > 0


@pytest.mark.parametrize("players", range(2, 10))
def test_even_a_confused_network_takes_a_sure_discard_as_the_last_player(players):
    hint = Hint(confused_model(specialised=True))
    answer = hint.ask("AD 9D 4C", top="TD", players=players, knocked=players - 1, lives=1)
    assert answer["move"] == "take"
