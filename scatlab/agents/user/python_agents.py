"""A user's agent written in Python: a function, class or object, given from Python or named in a file."""

import inspect
import re
from abc import abstractmethod
from collections.abc import Iterable, Mapping
from contextlib import AbstractContextManager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from scatlab.agents.base import Agent, fingerprint
from scatlab.agents.user.batch import BatchForm
from scatlab.agents.user.blame import blamed
from scatlab.agents.user.code_identity import Description
from scatlab.agents.user.compiled.form import CompiledForm, UncompiledForm
from scatlab.agents.user.forms import BATCH_MARK, COMPILED_MARK, Form
from scatlab.agents.user.loading import LoadedFile
from scatlab.agents.user.modules import LateImports
from scatlab.agents.user.parameters import spelt_for, typed_values
from scatlab.agents.user.plain import PlainForm
from scatlab.agents.user.sources import Sources
from scatlab.engine.lanes import Policy
from scatlab.errors import ScatlabError, shown, unknown

_RECALLING_WORDS = {"memory", "past_hands"}


def _form_of(decider: Any, parameters: Mapping[str, Any]) -> Form:
    if inspect.isclass(decider):
        parameters = spelt_for(decider, parameters)
        _check_arguments(decider, (), parameters)
        with blamed(f"creating {decider.__name__}"):
            decider = decider(**parameters)
        parameters = {}
    move = getattr(decider, "move", decider)
    if not callable(move):
        raise ScatlabError(f"{shown(decider)} is not an agent: give a name, a function, or a class with a move method")
    parameters = spelt_for(move, parameters)
    _check_arguments(move, (None,), parameters)
    function = getattr(move, "func", move)
    if hasattr(function, COMPILED_MARK):
        if not inspect.isfunction(function) or (isinstance(move, partial) and move.args):
            raise ScatlabError("a compiled agent is a plain function, not a method, and takes its parameters by name")
        form = CompiledForm if getattr(function, COMPILED_MARK) else UncompiledForm
        return form(function, {**getattr(move, "keywords", {}), **parameters})
    if any(hasattr(thing, BATCH_MARK) for thing in (decider, move, function)):
        return BatchForm(move, parameters)
    return PlainForm(move, parameters)


def _check_arguments(function: Any, first: tuple[None, ...], parameters: Mapping[str, Any]) -> None:
    """`first` stands for the view, which a class is not given when it is created."""
    try:
        inspect.signature(function).bind(*first, **parameters)
    except ValueError:
        pass  # a function written in C may have no signature to check
    except TypeError as error:
        names = list(inspect.signature(function).parameters)[len(first) :]
        for name in set(parameters) - set(names):
            raise unknown("parameter", name, names) from None
        call = "is called with one view" if first else "is created with its parameters alone"
        raise ScatlabError(f"an agent {call}, but this one is not made for that: {error}") from None


class PythonAgent(Agent):
    _identity: str

    def _seat(self, decider: Any, parameters: Mapping[str, Any]) -> None:
        with self._running():
            self._form = _form_of(decider, parameters)
        self.cost = self._form.cost
        self.thread_safe = self._form.thread_safe

    def _look_for_recall(self, words: Iterable[str]) -> None:
        """Code that never names `memory` or `past_hands` does not read them."""
        self.remembers_game = not _RECALLING_WORDS.isdisjoint(words)

    @abstractmethod
    def _running(self) -> AbstractContextManager[None]:
        """Surrounds any call of the user's code."""

    @property
    def identity(self) -> str:
        return self._identity

    def policy(self) -> Policy:
        policy = self._form.policy(self.label)
        if policy.decide:
            return replace(policy, decide=partial(self._run, policy.decide))
        return replace(policy, explain=partial(self._run, policy.explain))

    def _run(self, function: Any, *arguments: Any) -> Any:
        with self._running():
            return function(*arguments)


class ObjectAgent(PythonAgent):
    """A function, class or object given from Python."""

    def __init__(self, decider: Any, known: tuple[str, LateImports, bool] | None = None) -> None:
        """`known` is what the original of a pickled copy found out, which a worker could not."""
        self._decider = decider
        named = getattr(decider, "func", decider)
        name = getattr(decider, "name", None)
        self.label = name if isinstance(name, str) else getattr(named, "__name__", type(named).__name__)
        if known:
            self._identity, self._late_imports, self.remembers_game = known
        else:
            description = Description(decider)
            self._identity = fingerprint("code", description.digest.encode())
            self._late_imports = LateImports(description.late_imports)
            self._look_for_recall(description.names)
        self._seat(decider, {})

    @property
    def label_with_parameters(self) -> str:
        """Such as `steady:knock=10`, for `partial(steady, knock=10)`."""
        given = self._decider.keywords if isinstance(self._decider, partial) else {}
        simple = [f"{key}={value}" for key, value in given.items() if isinstance(value, str | int | float)]
        return f"{self.label}:{','.join(simple)}" if simple else self.label

    def _running(self) -> AbstractContextManager[None]:
        return self._late_imports.in_use()

    def __reduce__(self) -> tuple[Any, ...]:
        known = (self._identity, self._late_imports, self.remembers_game)
        return ObjectAgent, (self._decider, known), {"label": self.label}


class FileAgent(PythonAgent):
    """`file.py:Name`. A pickled copy carries its `sources`, so that a worker on another machine needs no files."""

    def __init__(
        self, label: str, path: Path, name: str, parameters: Mapping[str, object], sources: Sources | None = None
    ) -> None:
        self.label = label
        self._file = LoadedFile(sources.locate(path) if sources else path, path)
        self._seat(self._file.get(name), typed_values(parameters))
        found = self._file.find_files()
        sources = sources or Sources(found)
        self.files = sources.paths
        self._arguments = (path, name, parameters, sources)
        texts = self._file.module_texts
        self._look_for_recall(re.findall(r"\w+", " ".join([self._file.text, *texts.values()])))
        modules = [(module, texts[module].splitlines()) for module in sorted(texts)]
        made_of = (name, sorted(parameters.items()), self._file.text.splitlines(), *modules)
        self._identity = fingerprint("file", repr(made_of).encode())

    def _running(self) -> AbstractContextManager[None]:
        return self._file.running()

    def __reduce__(self) -> tuple[Any, ...]:
        return FileAgent, (self.label, *self._arguments), {"_identity": self._identity}
