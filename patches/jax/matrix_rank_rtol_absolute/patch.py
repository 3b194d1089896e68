"""`jnp.linalg.matrix_rank(M, rtol=r)` takes `r` as an absolute threshold.

Its documentation and NumPy count the singular values above `rtol` times the largest one. jax
compares them with `rtol` itself, so scaling a matrix changes its rank.

The patch multiplies a keyword `rtol` by the largest singular value of each matrix. `tol=` and the
second positional argument are absolute in NumPy, and are left alone: use them for a threshold that
was tuned as an absolute one.
"""

from __future__ import annotations

from autopatch import CannotTell, Patch

from .. import wrapping

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType
    from typing import Any

patch = Patch(kind="wrong-result", affects=">=0.4.30")


@patch.probe
def scales_only_the_default(module: ModuleType) -> bool:
    # The largest singular value is taken once, for the default.
    if patch.source(module, "matrix_rank").count("S.max(") != 1:
        raise CannotTell("matrix_rank has changed")
    return patch.finds(module, "matrix_rank", faulty="reductions.sum(S > rtol,")


def gives_rtol(M: Any = None, *args: Any, rtol: Any = None, **kwargs: Any) -> bool:
    return rtol is not None and getattr(M, "ndim", 0) >= 2


@patch.after("jax._src.numpy.linalg")
def scale_rtol(module: ModuleType) -> None:
    keywords = patch.original(module, "matrix_rank").__wrapped__.__kwdefaults__
    static = ("hermitian",) if "hermitian" in keywords else ()

    @wrapping.wrap_jitted(patch, module, "matrix_rank", static_argnames=static)
    def matrix_rank(original: Any, /, M: Any, *args: Any, **kwargs: Any) -> Any:
        import jax.numpy as jnp

        if kwargs.get("rtol") is not None and jnp.asarray(M).ndim >= 2:
            hermitian = kwargs.get("hermitian", False)
            values = module.svd(M, full_matrices=False, compute_uv=False, hermitian=hermitian)
            kwargs["rtol"] = kwargs["rtol"] * values.max(-1, initial=0)
        return original(M, *args, **kwargs)

    patch.watch(module, "matrix_rank", when=gives_rtol)
    wrapping.republish(patch, module, "matrix_rank", "jax.numpy.linalg")
