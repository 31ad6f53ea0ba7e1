"""The forms that an agent written in Python can take, and the marks that tell them apart."""

import inspect
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar, overload

from scatlab.errors import ScatlabError, shown

if TYPE_CHECKING:
    from scatlab.engine.lanes import Policy

Decider = TypeVar("Decider")
BATCH_MARK = "_scatlab_batch"
COMPILED_MARK = "_scatlab_compiled"  # False if it is to run uncompiled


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

    def __init__(self, function: Callable[..., Any], parameters: Mapping[str, Any]) -> None:
        self.function = function
        self.parameters = parameters

    @abstractmethod
    def policy(self, label: str) -> "Policy": ...
