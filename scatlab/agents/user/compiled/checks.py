"""Compiles a user's function so that it raises where Python would."""

from types import FunctionType
from typing import Any

import numba
from numba.core import ir
from numba.core.analysis import compute_cfg_from_blocks, compute_use_defs
from numba.core.compiler import Compiler
from numba.core.compiler_machinery import FunctionPass, register_pass
from numba.core.ir_utils import build_definitions
from numba.core.untyped_passes import ReconstructSSA

from scatlab.engine.jit import inline


@inline
def _require(is_set: bool) -> None:
    if not is_set:
        raise UnboundLocalError


def _perhaps_unset(blocks: dict[int, Any]) -> set[str]:
    """The variables that some path from the start reads before it has set them. numba's own begin with `$`."""
    graph = compute_cfg_from_blocks(blocks)
    uses = compute_use_defs(blocks)
    needed: dict[int, set[str]] = {label: set(uses.usemap[label]) for label in blocks}
    has_grown = True
    while has_grown:
        has_grown = False
        for label in blocks:
            for later, _ in graph.successors(label):
                more = needed[later] - uses.defmap[label] - needed[label]
                needed[label] |= more
                has_grown |= bool(more)
    return {name for name in needed[min(blocks)] if not name.startswith("$")}


@register_pass(mutates_CFG=False, analysis_only=False)
class _CheckUnsetVariables(FunctionPass):  # type: ignore[misc]
    """numba would read some value from a variable that no branch has set. This gives each such one a flag."""

    _name = "scatlab_check_unset_variables"

    def __init__(self) -> None:
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        blocks = state.func_ir.blocks
        first = blocks[min(blocks)]
        scope = first.scope
        flags = {name: scope.redefine("$is_set", first.loc) for name in sorted(_perhaps_unset(blocks))}
        for block in blocks.values():
            body = [ir.Assign(ir.Const(False, block.loc), flag, block.loc) for flag in flags.values() if block is first]
            for statement in block.body:
                place = statement.loc
                target = statement.target if isinstance(statement, ir.Assign) else None
                for variable in statement.list_vars():
                    if variable.name in flags and (variable is not target or statement.list_vars().count(target) > 1):
                        require = scope.redefine("$require", place)
                        call = ir.Expr.call(require, [flags[variable.name]], (), place)
                        body.append(ir.Assign(ir.Global("require", _require, place), require, place))
                        body.append(ir.Assign(call, scope.redefine("$checked", place), place))
                body.append(statement)
                if target and target.name in flags:
                    body.append(ir.Assign(ir.Const(True, place), flags[target.name], place))
            block.body = body
        state.func_ir._definitions = build_definitions(blocks)
        return bool(flags)


class _Checking(Compiler):  # type: ignore[misc]
    def define_pipelines(self) -> Any:
        pipelines = super().define_pipelines()
        for pipeline in pipelines:
            steps = [step for step, _ in pipeline.passes]
            pipeline.passes.insert(steps.index(ReconstructSSA), (_CheckUnsetVariables, "check unset variables"))
            pipeline.finalize()
        return pipelines


def checked(function: FunctionType) -> Any:
    """It checks indexes, divisions and variables, and may make arrays and lists."""
    options = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True, "forceinline": True, "pipeline_class": _Checking}
    return numba.njit(boundscheck=True, error_model="python", _nrt=True, **options)(function)
