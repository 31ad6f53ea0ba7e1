"""The file of fitted players that `scatlab profile` writes: plain JSON, so that loading one never runs code."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, NotRequired, TypedDict

import numpy as np

from scatlab import values
from scatlab.engine.layout import Array
from scatlab.errors import at, unknown
from scatlab.files import PathLike, write_file
from scatlab.hint.net.model import Model, model_from_json
from scatlab.profiles.layout import HINTED, TRAIT_PLACES, WEIGHT_COUNT
from scatlab.version import __version__
from scatlab.versioned import StoredFormat, TooNew

_HEAVIEST_WEIGHT = 1e6


class _StoredPerson(TypedDict):
    hands: int
    weights: dict[str, list[float]]


class _StoredPlayers(TypedDict):
    crowd: _StoredPerson
    people: dict[str, _StoredPerson]
    model: NotRequired[dict[str, Any] | None]


FORMAT = StoredFormat("scatlab-players", 1, "a file of players from `scatlab profile`", _StoredPlayers, 30_000_000)


class Person(NamedTuple):
    hands: int  # how many the weights were fitted to
    weights: Array

    @property
    def needs_hint(self) -> bool:
        """Whether the Hint's opinion is one of the things that this person is fitted by."""
        return bool(self.weights[HINTED].any())


def typed_name(name: str) -> str:
    """A name as it is written in `player:name=…`, where a comma would start the next parameter."""
    return name.strip().replace(",", ";")


@dataclass(frozen=True)
class Players:
    crowd: Person
    people: dict[str, Person]
    # The file keeps its own copy of the Hint, so that its players stay the same when the shipped model changes.
    model: Model | None

    def find(self, name: str | None) -> Person:
        """Letter case matters only between names that differ in nothing else."""
        if name is None:
            return self.crowd
        by_name = {typed_name(each): person for each, person in self.people.items()}
        alike = [person for each, person in by_name.items() if each.casefold() == typed_name(name).casefold()]
        if len(alike) == 1:
            return alike[0]
        if typed_name(name) not in by_name:
            raise unknown("player", name, by_name)
        return by_name[typed_name(name)]

    def save(self, path: Path) -> None:
        content = {
            **FORMAT.heading,
            "scatlab_version": __version__,
            "crowd": _written(self.crowd),
            "people": {name: _written(person) for name, person in self.people.items()},
            "model": self.model and self.model.as_json(),
        }
        write_file(path, json.dumps(content, allow_nan=False) + "\n")


def _written(person: Person) -> _StoredPerson:
    weights = {trait: person.weights[place].round(4).tolist() for trait, place in TRAIT_PLACES.items()}
    return {"hands": person.hands, "weights": weights}


def _person(data: _StoredPerson) -> Person:
    weights = np.zeros(WEIGHT_COUNT)
    for trait, listed in data["weights"].items():
        if trait not in TRAIT_PLACES:
            raise TooNew(f"this scatlab does not know the trait {trait!r}")
        place = TRAIT_PLACES[trait]
        weights[place] = np.reshape(listed, place.stop - place.start)
    if not (np.abs(weights) < _HEAVIEST_WEIGHT).all():
        raise ValueError("a weight is out of range")
    return Person(values.whole(data["hands"], "hands", 0, 10**12), weights)


def _players(data: _StoredPlayers) -> Players:
    crowd = _person(data["crowd"])
    people = {name: _person(person) for name, person in data["people"].items()}
    needs_hint = any(person.needs_hint for person in (crowd, *people.values()))
    with at("its copy of the Hint"):
        return Players(crowd, people, model_from_json(data["model"]) if needs_hint else None)


def load_players(path: PathLike) -> Players:
    return FORMAT.read(path, _players)
