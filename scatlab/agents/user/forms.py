"""What the forms of a user's agent share: the marks that tell them apart, their parameters, and their faults."""

import ast
import contextlib
import inspect
import traceback
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar, overload

from scatlab import values
from scatlab.agents.user.watchers.sitecustomize import PACKAGE_FOLDER, is_installed
from scatlab.errors import ScatlabError, shown

if TYPE_CHECKING:
    from scatlab.engine.lanes import Policy

Decider = TypeVar("Decider")
BATCH_MARK = "_scatlab_batch"
COMPILED_MARK = "_scatlab_compiled"  # False if it is to run uncompiled
# An agent that calls `sys.exit` has failed, and must not end the command as if all were well.
FAILURES = (Exception, SystemExit)
_NOT_TO_BLAME = (PACKAGE_FOLDER, contextlib.__file__, "<frozen")


def batch_agent(decider: Decider) -> Decider:
    """Marks a function, or a class with a `move` method, as taking a `Batch` and returning an array of moves."""
    setattr(decider, BATCH_MARK, True)
    return decider


@overload
def compiled_agent(function: Decider, *, compile: bool = True) -> Decider: ...


@overload
def compiled_agent(*, compile: bool = True) -> Callable[[Decider], Decider]: ...


def compiled_agent(function: Any = None, *, compile: bool = True) -> Any:
    """Marks a function of one table's row, which the lab compiles into its loop. Further arguments are parameters.

    With `compile=False` it makes the same moves as ordinary Python, where `print` and a debugger work.
    """
    if function is None:
        return partial(compiled_agent, compile=compile)
    function = getattr(function, "py_func", function)  # it may already have numba's own decorator
    if not inspect.isfunction(function):
        raise ScatlabError(f"compiled_agent marks a function, not {shown(function)}")
    setattr(function, COMPILED_MARK, compile)
    return function


class Form(ABC):
    """A user's function with its parameters, and the way to ask it for moves."""

    cost: float  # as in Agent
    thread_safe = False  # a user's code may keep state, so it gets one thread
    remembers_game = False  # whether it has been seen to use its memory or the past hands

    def __init__(self, function: Callable[..., Any], parameters: Mapping[str, Any]) -> None:
        self.function = function
        self.parameters = parameters

    @abstractmethod
    def policy(self, label: str) -> "Policy": ...


def raised(doer: str, error: BaseException) -> str:
    """Names the last line of the user's own files that was running, or else the first line outside scatlab."""
    frames = traceback.extract_tb(error.__traceback__)
    outside = [frame for frame in frames if not frame.filename.startswith(_NOT_TO_BLAME)]
    own = [frame for frame in outside if not is_installed(frame.filename)] or outside[:1]
    place = f" at {own[-1].filename}, line {own[-1].lineno}" if own else ""
    return f"{doer} raised {type(error).__name__}{place}: {error}"


@contextlib.contextmanager
def blamed(doer: str) -> Iterator[None]:
    try:
        yield
    except FAILURES as error:
        raise ScatlabError(raised(doer, error)) from error


def typed_value(key: str, text: object, default: object = None) -> Any:
    """`24` becomes a number and `off` a switch. What is no Python literal, such as `easy`, stays text.

    Where the default is a text, `off` is one of its choices, and so stays text too.
    """
    with contextlib.suppress(ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
        return ast.literal_eval(str(text))
    if isinstance(default, bool):
        return values.switch(text, f"the parameter {key}")
    if not isinstance(default, str) or str(text).lower() in ("true", "false"):
        with contextlib.suppress(ScatlabError):
            return values.switch(text, key)
    return text


def declared_parameters(function: Any) -> Mapping[str, inspect.Parameter]:
    try:
        return inspect.signature(function).parameters
    except ValueError:  # a function written in C may have no signature
        return {}


def spelt_for(function: Any, parameters: Mapping[str, Any]) -> dict[str, Any]:
    """Keys are read in lower case. This gives each the spelling that the function or class has, such as `minGain`."""
    names = declared_parameters(function)
    spellings = {name.lower(): name for name in names} | {name: name for name in names}
    return {spellings.get(key, key): value for key, value in parameters.items()}


def typed_for(function: Any, parameters: Mapping[str, Any]) -> dict[str, Any]:
    """The arguments that some typed parameters stand for."""
    defaults = {name: parameter.default for name, parameter in declared_parameters(function).items()}
    return {key: typed_value(key, text, defaults.get(key)) for key, text in spelt_for(function, parameters).items()}
