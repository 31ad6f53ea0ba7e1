"""Pickles agents for a process that cannot import the user's own modules, such as a Dask worker."""

import io
import sys
from importlib import import_module
from types import FunctionType, ModuleType
from typing import Any

from scatlab.agents.user.python_agents import LateImports
from scatlab.agents.user.sources import is_own_module

cloudpickle: Any = import_module("cloudpickle")  # it comes with Dask


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    """Sends the user's own modules by their contents, as cloudpickle sends what a notebook defines."""

    def reducer_override(self, thing: Any) -> Any:
        if isinstance(thing, LateImports):
            return LateImports, (thing.names, thing.modules())
        if isinstance(thing, ModuleType) and is_own_module(thing.__name__):
            kept = ("__file__", "__package__")
            contents = {name: member for name, member in vars(thing).items() if name[:2] != "__" or name in kept}
            # As state, which is pickled after the module itself, so that two modules may import each other.
            return ModuleType, (thing.__name__,), contents
        is_own_code = isinstance(thing, FunctionType | type) and is_own_module(thing.__module__)
        if not is_own_code or thing.__module__ in cloudpickle.list_registry_pickle_by_value():
            return super().reducer_override(thing)
        module = sys.modules[thing.__module__]
        cloudpickle.register_pickle_by_value(module)
        try:
            return super().reducer_override(thing)
        finally:
            cloudpickle.unregister_pickle_by_value(module)


def dumps(thing: object) -> bytes:
    """`pickle.loads` reads the result."""
    content = io.BytesIO()
    _Pickler(content).dump(thing)
    return content.getvalue()
