"""A user's agent written in Python: a function, class or object, given from Python or named in a file."""

import inspect
import sys
import weakref
from abc import abstractmethod
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

from scatlab.agents.base import Agent, fingerprint
from scatlab.agents.user.batch import BatchForm
from scatlab.agents.user.compiled.form import CompiledForm, UncompiledForm
from scatlab.agents.user.dice import borrowed, seed_common_dice
from scatlab.agents.user.forms import BATCH_MARK, COMPILED_MARK, Form, Habits, blamed, typed_for
from scatlab.agents.user.modules import LoadedFile, StandingIn
from scatlab.agents.user.plain import PlainForm
from scatlab.agents.user.sources import Sources, read_earlier, running_sources, start_watching
from scatlab.agents.user.state import PlainWatch
from scatlab.agents.user.variables import Reach, code_text
from scatlab.agents.user.watchers.sitecustomize import is_installed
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


class PythonAgent(Agent):
    _identity: str
    _decider: Any
    _form: Form
    _is_live: bool  # whether the decider is the caller's own object

    def __init__(self, label: str, sources: Sources) -> None:
        start_watching()
        self.label = label
        self._sources = sources

    def _seat(self, load: Callable[[], Any], parameters: Mapping[str, object]) -> None:
        self._decider = self._load(load)
        self._form = self._load(_form_of, self._decider, parameters)
        self.cost = self._form.cost
        self.thread_safe = self._form.thread_safe

    @abstractmethod
    def _with_modules(self, function: Callable[..., Any], *arguments: Any) -> Any: ...

    def _run(self, function: Callable[..., Any], *arguments: Any) -> Any:
        """Every call of the user's code goes through this."""
        token = running_sources.set(self._sources)
        try:
            return self._with_modules(function, *arguments)
        finally:
            running_sources.reset(token)

    def _load(self, function: Callable[..., Any], *arguments: Any) -> Any:
        """For code that runs before any game, and must do the same in every process."""
        with borrowed():
            seed_common_dice(0)
            return self._run(function, *arguments)

    def _reach(self) -> Reach:
        package = (getattr(_unwrapped(self._decider), "__module__", None) or "").partition(".")[0]
        reach = Reach("__main__" if package in {"scatlab", *sys.stdlib_module_names} else package)
        self._with_modules(reach.add, [self._decider], self._is_live)
        self._with_modules(reach.add, [self._form.function, *self._form.parameters.values()], False)
        return reach

    @property
    def identity(self) -> str:
        return self._identity

    @property
    def files(self) -> tuple[Path, ...]:
        return self._sources.paths

    @property
    def remembers_game(self) -> bool:
        return self._form.habits.remembers_game

    def policy(self) -> Policy:
        if isinstance(self._form, PlainForm):
            return self._form.policy(self.label, self._watch())
        policy = self._form.policy(self.label)
        if policy.decide:
            return replace(policy, decide=partial(self._run, policy.decide))
        return replace(policy, explain=policy.explain and partial(self._run, policy.explain))

    def _watch(self) -> PlainWatch:
        modules_known = self._settle_imports()
        reach = self._reach()

        def look_further() -> None:
            nonlocal modules_known
            if (count := self._settle_imports()) != modules_known:
                modules_known = count
                reach.add(self._reach().modules, self._is_live)

        return PlainWatch(self._form.habits, reach, look_further, self._run)

    def _settle_imports(self) -> int:
        """Returns a number that changes when the agent has imported a module."""
        return len(sys.modules)

    def __copy__(self) -> "PythonAgent":
        """The same agent, for another label. Pickling would load it again."""
        copy = object.__new__(type(self))
        vars(copy).update(vars(self))
        return copy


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


# By the id of a function or object: its last agent's habits, and that agent's identity for each set of arguments.
_made_before: dict[int, dict[str, tuple[Habits, str]]] = {}


class ObjectAgent(PythonAgent):
    """A function, class or object given from Python."""

    _is_live = True
    _unread: tuple[int, ...] = ()

    def __init__(self, decider: Any, known: tuple[str, LateImports, tuple[Path, ...]] | None = None) -> None:
        """`known` is what the original of a pickled copy found out, which a worker could not."""
        named = _unwrapped(decider)
        name = getattr(decider, "name", None)
        label = name if isinstance(name, str) else getattr(named, "__name__", type(named).__name__)
        super().__init__(label, Sources(Path.cwd()))
        self._late_imports = known[1] if known else LateImports(())
        self._seat(lambda: decider, {})
        if known:
            self._identity = known[0]
            files = list(known[2])
        else:
            reach = self._reach()
            self._identity = self._identity_of(reach)
            self._unread = tuple(reach.unread)
            files = read_earlier(reach.functions, _files_of(reach.modules))
        for path in files:
            self._sources.note(path)

    def _identity_of(self, reach: Reach) -> str:
        """An object that has changed its own values as it played, such as a log, is still the same agent."""
        if isinstance(self._form, CompiledForm):
            return fingerprint("code", self._form.description.encode())
        identity = fingerprint("code", reach.text().encode())
        thing = getattr(_unwrapped(self._decider), "__self__", _unwrapped(self._decider))
        with suppress(TypeError):  # an object with slots has no weak reference
            if id(thing) not in _made_before:
                weakref.finalize(thing, _made_before.pop, id(thing), None)
            earlier = _made_before.setdefault(id(thing), {})
            key = repr([*map(code_text, reach.functions), getattr(self._decider, "keywords", None)])
            habits, first_identity = earlier.get(key, (None, ""))
            if habits and habits.keeps_state:
                return first_identity
            earlier[key] = (self._form.habits, identity)
        return identity

    @property
    def likeness(self) -> object:
        """Two agents may differ only inside a library's object, such as a network."""
        return self._identity, self._unread

    @property
    def label_with_parameters(self) -> str:
        """Such as `steady:knock=10`, for `partial(steady, knock=10)`."""
        given = self._decider.keywords if isinstance(self._decider, partial) else {}
        simple = [f"{key}={value}" for key, value in given.items() if isinstance(value, str | int | float)]
        return f"{self.label}:{','.join(simple)}" if simple else self.label

    def _with_modules(self, function: Callable[..., Any], *arguments: Any) -> Any:
        if not self._late_imports.copies:
            return function(*arguments)
        with StandingIn(self._late_imports.copies):
            return function(*arguments)

    def __reduce__(self) -> tuple[Any, ...]:
        late = self._late_imports if self._late_imports.copies else LateImports(self._reach().imported)
        return ObjectAgent, (self._decider, (self._identity, late, self.files)), {"label": self.label}


def _files_of(modules: Iterable[ModuleType]) -> list[str]:
    return [file for module in modules if (file := getattr(module, "__file__", None))]


class FileAgent(PythonAgent):
    """`file.py:Name`. A pickled copy carries its `sources`, so that a worker on another machine needs no files."""

    _is_live = False

    def __init__(
        self, label: str, path: Path, name: str, parameters: Mapping[str, object], sources: Sources | None = None
    ) -> None:
        super().__init__(label, Sources(path.parent) if sources is None else sources)
        located = self._sources.locate(path)
        self._sources.note(located)
        self._file = LoadedFile(located)
        self._seat(partial(self._file.run, name, path), parameters)
        self._arguments = (path, name, parameters, self._sources)
        self._note_shared_modules(path)
        self._sources.note_named(parameters.values())
        texts = self._file.module_texts
        modules = [(module, texts[module].splitlines()) for module in sorted(texts)]
        made_of = (name, sorted(parameters.items()), self._file.text.splitlines(), *modules)
        self._identity = fingerprint("file", repr(made_of).encode())

    def _note_shared_modules(self, path: Path) -> None:
        """A module of the user's that lies elsewhere is imported, and may read its data, only once in a process."""
        reach = self._reach()
        own = {str(path), *_files_of(self._file.modules.values())}
        functions = [code for code in reach.functions if code.co_filename not in own]
        files = {*_files_of(reach.modules), *(code.co_filename for code in functions)} - own
        files = {file for file in files if not is_installed(file)}
        for file in [*map(Path, sorted(files)), *read_earlier(functions, files)]:
            self._sources.note(file)

    def _settle_imports(self) -> int:
        for name in self._file.forget_late_modules():
            with blamed(f"importing {name}"):
                self._load(import_module, name)
        return len(sys.modules) + len(self._file.modules)

    def _with_modules(self, function: Callable[..., Any], *arguments: Any) -> Any:
        return self._file.call(function, *arguments)

    def __reduce__(self) -> tuple[Any, ...]:
        return FileAgent, (self.label, *self._arguments), {"_identity": self._identity}
