"""The file of fitted players that `scatlab profile` writes: plain JSON, so that loading one never runs code."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from scatlab import values
from scatlab.engine.layout import Array
from scatlab.errors import ScatlabError, at, unknown
from scatlab.files import PathLike, read_text, write_file
from scatlab.hint.net.model import Model, model_from_json
from scatlab.profiles.layout import HINTED, TRAIT_PLACES, WEIGHT_COUNT
from scatlab.version import __version__

FORMAT = "scatlab-players"
FORMAT_VERSION = 1
MAX_FILE_BYTES = 30_000_000
_HEAVIEST_WEIGHT = 1e6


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
            "format": FORMAT,
            "format_version": FORMAT_VERSION,
            "scatlab_version": __version__,
            "crowd": _written(self.crowd),
            "people": {name: _written(person) for name, person in self.people.items()},
            "model": self.model and self.model.as_json(),
        }
        write_file(path, json.dumps(content, allow_nan=False) + "\n")


def _written(person: Person) -> dict[str, Any]:
    weights = {trait: person.weights[place].round(4).tolist() for trait, place in TRAIT_PLACES.items()}
    return {"hands": person.hands, "weights": weights}


def _person(data: dict[str, Any]) -> Person:
    weights = np.zeros(WEIGHT_COUNT)
    for trait, listed in data["weights"].items():
        if trait not in TRAIT_PLACES:
            raise ScatlabError(f"this scatlab does not know the trait {trait!r}. If the file is newer, upgrade scatlab")
        place = TRAIT_PLACES[trait]
        weights[place] = np.reshape(listed, place.stop - place.start)
    if not (np.abs(weights) < _HEAVIEST_WEIGHT).all():
        raise ValueError("a weight is out of range")
    return Person(values.whole(data["hands"], "hands", 0, 10**12), weights)


def _players(data: object) -> Players:
    if not isinstance(data, dict) or data.get("format") != FORMAT:
        raise ScatlabError("it is not a file of players from `scatlab profile`")
    version = values.whole(data["format_version"], "its format version", 1, 10**6)
    if version > FORMAT_VERSION:
        raise ScatlabError(
            f"its format version is {version}, and this scatlab reads up to {FORMAT_VERSION}: upgrade scatlab"
        )
    crowd = _person(data["crowd"])
    people = {name: _person(person) for name, person in data["people"].items()}
    needs_hint = any(person.needs_hint for person in (crowd, *people.values()))
    with at("its copy of the Hint"):
        return Players(crowd, people, model_from_json(data["model"]) if needs_hint else None)


def load_players(path: PathLike) -> Players:
    text = read_text(path, MAX_FILE_BYTES)
    with at(str(path)):
        try:
            return _players(json.loads(text))
        except ScatlabError:
            raise
        except KeyError as error:
            raise ScatlabError(f"the file is damaged: it lacks {error}") from None
        except (ValueError, TypeError, AttributeError, RecursionError) as error:
            raise ScatlabError(f"the file is damaged, or is not from `scatlab profile`: {error}") from None
