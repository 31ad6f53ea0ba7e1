"""The one error that bad input raises, the one warning, and helpers for wording them."""

import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from difflib import get_close_matches


class ScatlabError(ValueError):
    """Bad input. The message names the cause and the place; the CLI prints it and exits with status 2."""


class ScatlabWarning(UserWarning):
    """Something that the user should know, though the work goes on. The CLI prints it as a note."""


_notes: ContextVar[list[str]] = ContextVar("notes")


def note(message: str) -> None:
    """Warns the user now. Within `keeping_notes`, the message also becomes a caveat of the result."""
    _notes.get([]).append(message)
    warnings.warn(message, ScatlabWarning, stacklevel=2)


@contextmanager
def keeping_notes() -> Iterator[None]:
    """Decorates a study. One that is a step of another study shares its notes."""
    token = _notes.set(_notes.get([]))
    try:
        yield
    finally:
        _notes.reset(token)


def notes_so_far(*earlier: str) -> tuple[str, ...]:
    """Each once, after any `earlier` caveats."""
    return tuple(dict.fromkeys([*earlier, *_notes.get([])]))


def note_new(messages: Iterable[str]) -> None:
    for message in messages:
        if message not in notes_so_far():
            note(message)


def shown(value: object) -> str:
    """A user's value, quoted and short enough for a message."""
    text = repr(value)
    return text if len(text) <= 60 else f"{text[:57]}..."


def unknown(kind: str, name: object, choices: Iterable[str]) -> ScatlabError:
    """The error for a name that is not one of `choices`, with the nearest suggested."""
    names = list(choices)
    nearest = get_close_matches(str(name).lower()[:60], names, n=1, cutoff=0.5)
    suggestion = f" Did you mean '{nearest[0]}'?" if nearest else ""
    return ScatlabError(f"unknown {kind} {shown(name)}.{suggestion} Choose from: {', '.join(names) or 'nothing'}.")


def in_the_way(problem: str, other: str) -> ScatlabError:
    """The refusal to replace earlier work, as in `in_the_way("out.csv already exists", "file")`."""
    return ScatlabError(f"{problem}. Choose another {other}, or ask to overwrite it (--overwrite).")


@contextmanager
def at(place: str) -> Iterator[None]:
    """Prefixes the place to any bad input found inside."""
    try:
        yield
    except ScatlabError as error:
        raise ScatlabError(f"{place}: {error}") from error.__cause__
