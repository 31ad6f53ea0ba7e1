"""Stored experiments and models must outlive additions to the strategy parts."""

from dataclasses import replace

import pytest

from scatlab.agents.builtin import card
from scatlab.agents.builtin.parts import CHOICES
from scatlab.game.settings import Setting
from scatlab.registry import make_agent

RELEASED = {
    "random": "rules-9e548402f14cb118",
    "threshold": "rules-b8d554464f545672",
    "suit-commit": "rules-a868f70a31e9e57b",
    "opponent-aware": "rules-f3e3a4a357bc13e7",
    "tips": "rules-139af806bd5946b5",
    "threshold:knocking=card,collecting=count": "rules-c44b1a0e00653d37",
}
PATIENCE = Setting("patience", "whole", 2, high=9, label="Patience", meaning="A parameter that is added later")


@pytest.mark.parametrize("agent", RELEASED)
def test_identities_are_those_of_the_first_release(agent):
    assert make_agent(agent).identity == RELEASED[agent]


def test_a_new_parameter_changes_an_identity_only_when_it_is_not_at_its_default(monkeypatch):
    greedy = CHOICES["collecting"]["greedy"]
    monkeypatch.setitem(CHOICES["collecting"], "greedy", replace(greedy, parameters=(*greedy.parameters, PATIENCE)))
    assert make_agent("threshold").identity == make_agent("threshold:patience=2").identity == RELEASED["threshold"]
    assert make_agent("threshold:patience=3").identity != RELEASED["threshold"]


def test_a_new_part_has_an_identity_of_its_own(monkeypatch):
    monkeypatch.setitem(CHOICES["discarding"], "new", CHOICES["discarding"]["best"])
    assert make_agent("threshold:discarding=new").identity != RELEASED["threshold"]


def test_a_stored_card_gets_the_default_of_a_new_parameter(monkeypatch):
    monkeypatch.setattr(card, "CARD_PARAMETERS", [*card.CARD_PARAMETERS, PATIENCE])
    assert card.checked_card(card.STARTING_CARD) == card.STARTING_CARD | {"patience": 2}
