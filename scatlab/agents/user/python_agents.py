"""A user's agent written in Python: a function, class or object, given from Python or named in a file."""

import copy
import inspect
import pickle
import sys
from abc import abstractmethod
from collections.abc import Callable, Iterable, Mapping
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any

from scatlab.agents.base import Agent, fingerprint
from scatlab.agents.user.batch import BatchForm
from scatlab.agents.user.compiled.form import CompiledForm, UncompiledForm
from scatlab.agents.user.compiled.snapshot import code_text, nested_code
from scatlab.agents.user.dice import borrowed_dice, seed_dice
from scatlab.agents.user.forms import BATCH_MARK, COMPILED_MARK, Form, blamed, typed_for
from scatlab.agents.user.modules import LoadedFile, StandingIn
from scatlab.agents.user.plain import PlainForm
from scatlab.agents.user.sources import Sources, is_own_module, running_sources, start_watching
from scatlab.engine.lanes import Policy
from scatlab.errors import ScatlabError, shown, unknown


def _form_of(decider: Any, parameters: Mapping[str, object]) -> Form:
    """`parameters` are as they were typed."""
    if inspect.isclass(_unwrapped(decider)):
        arguments = typed_for(decider, parameters)
        _check_arguments(decider, (), arguments)
        with blamed(f"creating {_unwrapped(decider).__name__}"):
            decider = decider(**arguments)
        parameters = {}
    move = getattr(decider, "move", decider)
    if not callable(move):
        raise ScatlabError(f"{shown(decider)} is not an agent: give a name, a function, or a class with a move method")
    arguments = typed_for(move, parameters)
    _check_arguments(move, (None,), arguments)
    function = _unwrapped(move)
    if hasattr(function, COMPILED_MARK):
        if not inspect.isfunction(function) or (isinstance(move, partial) and move.args):
            raise ScatlabError("a compiled agent is a plain function, not a method, and takes its parameters by name")
        form = CompiledForm if getattr(function, COMPILED_MARK) else UncompiledForm
        return form(function, {**getattr(move, "keywords", {}), **arguments})
    if any(hasattr(thing, BATCH_MARK) for thing in (decider, move, function)):
        return BatchForm(move, arguments)
    return PlainForm(move, arguments)


def _unwrapped(decider: Any) -> Any:
    return decider.func if isinstance(decider, partial) else decider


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


class _Running:
    """Surrounds every call of a user's code: it gets its own modules, and the files that it opens are noted."""

    def __init__(self, sources: Sources, modules: AbstractContextManager[Any]) -> None:
        start_watching()
        self.sources = sources
        self._modules = modules

    def __enter__(self) -> None:
        self._modules.__enter__()
        self._token = running_sources.set(self.sources)

    def __exit__(self, *error: Any) -> None:
        running_sources.reset(self._token)
        self._modules.__exit__(*error)

    def call(self, function: Callable[..., Any], *arguments: Any) -> Any:
        with self:
            return function(*arguments)


class PythonAgent(Agent):
    _identity: str

    def _seat(self, running: _Running, load: Callable[[], Any], parameters: Mapping[str, object]) -> None:
        self._running = running
        self._twins: dict[int, Agent] = {}
        with running, borrowed_dice():
            seed_dice(0)
            self._decider = load()
            self._form = _form_of(self._decider, parameters)
        self.cost = self._form.cost
        self.thread_safe = self._form.thread_safe

    @property
    def identity(self) -> str:
        return self._identity

    @property
    def files(self) -> tuple[Path, ...]:
        return self._running.sources.paths

    @property
    def files_as_read(self) -> dict[Path, bytes]:
        return self._running.sources.as_read

    @property
    def edited_files(self) -> list[Path]:
        return self._running.sources.edited

    @property
    def remembers_game(self) -> bool:
        return self._form.remembers_game

    @property
    def state_holder(self) -> object:
        return self._decider

    def twin(self, number: int) -> Agent:
        if number == 0 or not isinstance(self._form, PlainForm):
            return self
        if number not in self._twins:
            self._twins[number] = self._new_twin()
        self._twins[number].label = self.label
        return self._twins[number]

    @abstractmethod
    def _new_twin(self) -> Agent: ...

    def policy(self) -> Policy:
        if isinstance(self._form, PlainForm):
            return self._form.policy(self.label, self._running)
        policy = self._form.policy(self.label)
        return replace(policy, decide=partial(self._running.call, policy.decide)) if policy.decide else policy

    def __copy__(self) -> "PythonAgent":
        """The same agent, for another label. Pickling would load it again."""
        same = object.__new__(type(self))
        vars(same).update(vars(self))
        return same


class LateImports:
    """The user's modules that a notebook's agent may import as it plays. On a worker, `copies` stand in."""

    def __init__(self, names: Iterable[str], copies: Mapping[str, ModuleType] | None = None) -> None:
        self.names = tuple(names)
        self.copies = copies

    def modules(self) -> Mapping[str, ModuleType]:
        """With the packages that hold them."""
        packages = {name.partition(".")[0] for name in self.names}
        return self.copies or {
            name: module for name, module in list(sys.modules.items()) if name.partition(".")[0] in packages
        }


def _own_functions(decider: Any) -> list[FunctionType]:
    """The function itself, or the methods of a class or of an object."""
    thing = _unwrapped(decider)
    thing = getattr(thing, "__self__", thing)
    if isinstance(thing, FunctionType):
        return [thing]
    classes = (thing if inspect.isclass(thing) else type(thing)).__mro__
    return [member for each in classes for member in vars(each).values() if isinstance(member, FunctionType)]


class ObjectAgent(PythonAgent):
    """A function, class or object given from Python."""

    def __init__(self, decider: Any, late_imports: LateImports | None = None, sources: Sources | None = None) -> None:
        named = _unwrapped(decider)
        name = getattr(decider, "name", None)
        self.label = name if isinstance(name, str) else getattr(named, "__name__", type(named).__name__)
        self._late_imports = late_imports
        modules = StandingIn(late_imports.copies) if late_imports and late_imports.copies else nullcontext()
        self._seat(_Running(sources or Sources(Path.cwd()), modules), lambda: decider, {})
        functions = _own_functions(decider)
        self._running.sources.go_on_from(tuple((each.__code__.co_filename, each.__code__) for each in functions))
        # Its own code and simple arguments. Any other change shows when stored games are played again.
        defaults = [value for each in functions for value in each.__defaults__ or ()]
        simple = [value for value in defaults if isinstance(value, str | int | float)]
        made_of = [*(code_text(each.__code__) for each in functions), simple, sorted(self._simple_arguments.items())]
        text = self._form.description if isinstance(self._form, CompiledForm) else repr(made_of)
        self._identity = fingerprint("code", text.encode())

    @property
    def _simple_arguments(self) -> dict[str, Any]:
        given = self._decider.keywords if isinstance(self._decider, partial) else {}
        return {key: value for key, value in given.items() if isinstance(value, str | int | float)}

    @cached_property
    def likeness(self) -> object:
        """Two objects of one class may hold different values."""
        try:
            return fingerprint(self._identity, pickle.dumps(self._decider))
        except Exception:
            return id(_unwrapped(self._decider)), repr(self._decider)

    @property
    def label_with_parameters(self) -> str:
        """Such as `steady:knock=10`, for `partial(steady, knock=10)`."""
        simple = ",".join(f"{key}={value}" for key, value in self._simple_arguments.items())
        return f"{self.label}:{simple}" if simple else self.label

    def _new_twin(self) -> Agent:
        """A class is created again, and an object is copied. A function and its globals stay as they are."""
        decider = self._decider
        if not isinstance(decider, partial):
            try:
                decider = copy.deepcopy(decider)
            except Exception:  # it holds something such as an open file
                decider = copy.copy(decider)
        return ObjectAgent(decider, self._late_imports, self._running.sources)

    def __reduce__(self) -> tuple[Any, ...]:
        codes = [code for each in _own_functions(self._decider) for code in nested_code(each.__code__)]
        files = set(map(str, self.files))
        imported = [name for name, module in list(sys.modules.items()) if getattr(module, "__file__", None) in files]
        names = filter(is_own_module, [*imported, *(name for code in codes for name in code.co_names)])
        late_imports = self._late_imports or LateImports(names)
        return ObjectAgent, (self._decider, late_imports), {"label": self.label, "_identity": self._identity}


class FileAgent(PythonAgent):
    """`file.py:Name`. A pickled copy carries its `sources`, so that a worker on another machine needs no files."""

    def __init__(
        self, label: str, path: Path, name: str, parameters: Mapping[str, object], sources: Sources | None = None
    ) -> None:
        self.label = label
        sources = sources or Sources(path.parent)
        self._arguments = (path, name, parameters, sources)
        located = sources.locate(path)
        sources.note(located)
        file = LoadedFile(located)
        self._seat(_Running(sources, file), partial(file.run, name, path), parameters)
        sources.note_named(parameters.values())
        modules = [(module, file.module_texts[module].splitlines()) for module in sorted(file.module_texts)]
        made_of = (name, sorted(parameters.items()), file.text.splitlines(), *modules)
        self._identity = fingerprint("file", repr(made_of).encode())
        sources.go_on_from((path, self._identity))

    def _new_twin(self) -> Agent:
        return FileAgent(self.label, *self._arguments)

    def __reduce__(self) -> tuple[Any, ...]:
        return FileAgent, (self.label, *self._arguments), {"_identity": self._identity}
