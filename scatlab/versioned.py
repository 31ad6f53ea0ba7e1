"""Reads the JSON files that scatlab stores. Each says what it is, and which version of its format it has."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import msgspec

from scatlab.errors import ScatlabError, at, shown
from scatlab.files import PathLike, reading, source_name

Stored = TypeVar("Stored")
Built = TypeVar("Built")


class TooNew(ScatlabError):
    """A sound file that holds something which only a later scatlab knows."""


@dataclass(frozen=True)
class StoredFormat(Generic[Stored]):
    name: str | None  # what a file's "format" says; saved games have no name, and keep their version there
    version: int  # the one that is written; every earlier one is read too
    description: str  # as in "a model from `scatlab calibrate`"
    shape: type[Stored]  # the keys and types of every version, in any form that msgspec takes
    max_bytes: int

    @property
    def heading(self) -> dict[str, Any]:
        """The keys that a new file starts with."""
        if self.name is None:
            return {"format": self.version}
        return {"format": self.name, "format_version": self.version}

    def read(self, path: PathLike, build: Callable[[Stored], Built]) -> Built:
        """What `build` makes of a file. Every error names the file."""
        with reading(path) as stream:
            content = stream.read(self.max_bytes + 1)
        with at(source_name(path)):
            if len(content) > self.max_bytes:
                raise ScatlabError(f"it is over the limit of {self.max_bytes:,} bytes")
            try:
                data = json.loads(content)
            except (ValueError, RecursionError):
                raise ScatlabError(f"it is damaged, or is not {self.description}") from None
            return self.convert(data, build)

    def convert(self, data: object, build: Callable[[Stored], Built]) -> Built:
        """The same for parsed JSON, as when one file holds another. `build` refuses a value by raising ValueError."""
        if not isinstance(data, dict) or (self.name is not None and data.get("format") != self.name):
            raise ScatlabError(f"it is not {self.description}")
        version = data.get("format" if self.name is None else "format_version")
        try:
            if type(version) is not int or version < 1:
                raise ValueError(f"its format version is {shown(version)}")
            if version > self.version:
                raise TooNew(f"its format version is {version}, and this scatlab reads up to version {self.version}")
            return build(msgspec.convert(data, self.shape))
        except TooNew as error:
            raise TooNew(f"{error}. Upgrade scatlab.") from None
        except KeyError as error:
            raise ScatlabError(f"it is damaged: it lacks {error}") from None
        except (ValueError, LookupError, TypeError, OverflowError) as error:
            raise ScatlabError(f"it is damaged: {error}") from None
