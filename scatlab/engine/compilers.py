"""What we ask of numba's compiler that it has no option for.

These are private parts of numba. So `pyproject.toml` caps its version, and a test checks that each takes effect.
"""

import operator
from collections.abc import Callable
from typing import Any

import numba
from llvmlite.ir import CallInstr
from numba import types
from numba.core import ir
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.compiler_machinery import FunctionPass, register_pass
from numba.core.lowering import Lower
from numba.core.registry import CPUDispatcher
from numba.core.typed_passes import NativeLowering, NopythonTypeInference
from numba.extending import intrinsic

from scatlab.engine.progress import begin_function, compiling
from scatlab.errors import ScatlabError

_OVERRIDDEN = {
    JITCodeLibrary: (
        "add_ir_module",
        "_optimize_final_module",
        "_finalize_final_module",
        "_finalize_dynamic_globals",
        "_get_module_for_linking",
    ),
    Compiler: ("define_pipelines",),
    Lower: ("setup_function",),
    NativeLowering: ("lowering_class",),
    CPUDispatcher: ("compile", "get_call_template", "get_overload", "add_overload"),
}


def check_numba() -> None:
    if numba.config.DISABLE_JIT:
        raise ScatlabError(
            "NUMBA_DISABLE_JIT is set, but scatlab's engine only runs compiled. Unset it. "
            "To debug an agent of your own, write @scatlab.compiled_agent(compile=False)."
        )
    for owner, names in _OVERRIDDEN.items():
        for name in names:
            if not hasattr(owner, name):
                raise ScatlabError(
                    f"scatlab does not work with numba {numba.__version__}, which has no {owner.__name__}.{name}. "
                    "Install scatlab again, to get a numba that suits it."
                )


def _chooser(compare: Callable[[Any, Any], bool]) -> Any:
    @intrinsic  # type: ignore[untyped-decorator]
    def choose(typing: Any, first: Any, second: Any) -> Any:
        kind = typing.unify_types(types.unliteral(first), types.unliteral(second))

        def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            beats = context.get_function(compare, types.boolean(kind, kind))
            return builder.select(beats(builder, arguments[::-1]), arguments[1], arguments[0])

        return (kind(kind, kind), build) if isinstance(kind, types.Number | types.Boolean) else None

    return choose


_CHOOSERS = {"max": _chooser(operator.gt), "min": _chooser(operator.lt)}


@register_pass(mutates_CFG=False, analysis_only=False)
class _DirectMinAndMax(FunctionPass):  # type: ignore[misc]
    """numba compiles a whole function for `min` or `max` of each pair of types, which adds an eighth to our time."""

    _name = "scatlab_direct_min_and_max"

    def __init__(self) -> None:
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        for block in state.func_ir.blocks.values():
            pairs = {call.func.name for call in block.find_exprs("call") if len(call.args) == 2}
            for assignment in block.find_insts(ir.Assign):
                named = assignment.value
                is_called = isinstance(named, ir.Global) and assignment.target.name in pairs
                if is_called and (named.value is max or named.value is min):
                    named.value = _CHOOSERS[named.value.__name__]
                    named.name = "choose"  # numba checks that the name `max` still means Python's own
        return True


class _WideLower(Lower):  # type: ignore[misc]
    def setup_function(self, description: Any) -> None:
        super().setup_function(description)
        # llvmlite's own `add` knows no attribute that has a value.
        set.add(self.function.attributes, '"prefer-vector-width"="512"')


@register_pass(mutates_CFG=True, analysis_only=False)
class _WideLowering(NativeLowering):  # type: ignore[misc]
    _name = "scatlab_wide_lowering"
    lowering_class = _WideLower


class WideVectors(Compiler):  # type: ignore[misc]
    """Asks for the processor's widest vectors. With Intel's AVX-512, LLVM would otherwise use half their width."""

    def define_pipelines(self) -> Any:
        begin_function(self.state.func_id.func_name)
        pipelines = super().define_pipelines()
        for pipeline in pipelines:
            steps = [step for step, _ in pipeline.passes]
            pipeline.passes[steps.index(NativeLowering)] = (_WideLowering, "native lowering")
            pipeline.passes.insert(steps.index(NopythonTypeInference), (_DirectMinAndMax, "min and max"))
            pipeline.finalize()
        return pipelines


class _InsideWrapper(JITCodeLibrary):  # type: ignore[misc]
    """Folds a function into the wrapper that gives it a plain address. numba makes that a second indirect call."""

    def add_ir_module(self, module: Any) -> None:
        for function in module.functions:
            for block in function.blocks:
                for call in block.instructions:
                    if isinstance(call, CallInstr) and function.name == f"cfunc.{getattr(call.callee, 'name', '')}":
                        call.attributes.discard("noinline")
                        self._wrapped = call.callee.name
        super().add_ir_module(module)

    def _optimize_final_module(self) -> None:
        self.get_function(self._wrapped).linkage = "internal"
        super()._optimize_final_module()


class ByAddress(WideVectors):
    def define_pipelines(self) -> Any:
        self.state.library = _InsideWrapper(self.state.targetctx.codegen(), self.state.func_id.func_qualname)
        self.state.library.enable_object_caching()
        return super().define_pipelines()


class SeparateArguments(ByAddress):
    """Also says that no two arguments overlap. Without that, LLVM cannot vectorise a loop over many of their fields."""

    def define_pipelines(self) -> Any:
        self.state.flags.noalias = True
        return super().define_pipelines()


class LinkedOnly(JITCodeLibrary):  # type: ignore[misc]
    """LLVM code that is only ever linked into its callers, which optimise it and make its machine code."""

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalize_dynamic_globals()
        self._finalized = True


class _HelperCompiler(WideVectors):
    def define_pipelines(self) -> Any:
        self.state.flags.no_compile = True
        self.state.library = LinkedOnly(self.state.targetctx.codegen(), self.state.func_id.func_qualname)
        return super().define_pipelines()


class Helper(CPUDispatcher):  # type: ignore[misc]
    """A function that only compiled code calls. numba would make machine code for it too, which nothing would run."""

    def __init__(self, function: Callable[..., Any], options: dict[str, Any]) -> None:
        options = {**options, "nopython": True, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
        super().__init__(function, targetoptions=options, pipeline_class=_HelperCompiler)

    def __call__(self, *arguments: Any) -> Any:
        raise TypeError(f"only compiled code can call {self.__name__}")

    def get_call_template(self, arguments: Any, keywords: Any) -> Any:
        """Compiles `f(1)` and `f(2)` as one function. LLVM folds the constant in anyway."""
        return super().get_call_template(tuple(map(types.unliteral, arguments)), keywords)

    def add_overload(self, result: Any) -> None:
        # Callers find the code by its entry point, for which any unique object will do.
        self.targetctx.insert_user_function(result.fndesc, result.fndesc, [result.library])
        self.overloads[tuple(result.signature.args)] = result._replace(entry_point=result.fndesc)


class Entry(CPUDispatcher):  # type: ignore[misc]
    """A function that Python calls."""

    def __init__(self, function: Callable[..., Any], options: dict[str, Any], cache: Any) -> None:
        super().__init__(function, targetoptions={**options, "nopython": True}, pipeline_class=WideVectors)
        self._cache = cache

    def compile(self, signature: Any) -> Any:
        with compiling():
            return super().compile(signature)
