"""numba's compiler, with two things told to LLVM for which numba has no option."""

from typing import Any

from numba.core.compiler import Compiler
from numba.core.compiler_machinery import register_pass
from numba.core.lowering import Lower
from numba.core.typed_passes import NativeLowering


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
        pipelines = super().define_pipelines()
        for pipeline in pipelines:
            pipeline.passes = [
                (_WideLowering if step is NativeLowering else step, description)
                for step, description in pipeline.passes
            ]
            pipeline.finalize()
        return pipelines


class SeparateArguments(WideVectors):
    """Also says that no two arguments overlap. Without that, LLVM cannot vectorise a loop over many of their fields."""

    def define_pipelines(self) -> Any:
        self.state.flags.noalias = True
        return super().define_pipelines()
