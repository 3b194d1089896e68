"""Which release of FlagGems is being imported, and which operators each release has."""

from __future__ import annotations

import functools
import os
import sys

# Oldest first. The last is a git tag, which is on no package index.
MEASURED = "4.2.0", "4.2.1rc0", "5.0.0", "5.0.1rc0", "5.0.2", "5.3.4"

# Operators, as "file.function", that the oldest release lacks, or the newest.
ADDED_IN = {
    "5.0.0": {
        *("arcsinh_.arcsinh_", "arctanh_.arctanh_", "bincount.bincount", "floor_.floor_"),
        *("hardsigmoid.hardsigmoid", "hardsigmoid.hardsigmoid_out", "i0_.i0_", "log1p_.log1p_"),
        *("logaddexp.logaddexp", "logaddexp.logaddexp_out", "logit.logit", "selu_.selu_"),
        *("sgn_.sgn_", "sinh_.sinh_", "slice_backward.slice_backward"),
        *("unfold_backward.unfold_backward", "zeros.zero_"),
    },
    "5.0.1rc0": {"select_backward.select_backward"},
    "5.0.2": {
        *("_is_all_true._is_all_true", "aminmax.aminmax", "atan2.atan2", "bernoulli_.bernoulli_"),
        *("group_gemm.group_mm", "index_put._index_put_impl_", "square.square"),
        *("round.round", "round.round_", "round.round_out"),
        *("unique_consecutive.unique_consecutive", "var.var", "var.var_dim"),
    },
}
REMOVED_IN = {
    "5.3.4": {"scatter_add_.scatter_add_", "scatter_add_.scatter_add_1", "sinh_.sinh_"},
}


@functools.cache
def installed() -> str | None:
    """None for a tree without metadata, and for a version that was not measured.

    `flag_gems.__version__` would not do: hundreds of commits after 5.0.2 still say 5.0.2.
    """
    from importlib import metadata

    folder = os.path.dirname(sys.modules["flag_gems"].__path__[0])
    versions = {each.version for each in metadata.distributions(name="flag_gems", path=[folder])}
    return versions.pop() if len(versions) == 1 and versions <= set(MEASURED) else None


def predates(release: str) -> bool:
    """Whether the installed release is known to be older than this one."""
    return installed() in MEASURED[: MEASURED.index(release)]


def must_have(operator: str) -> bool:
    """Whether the installed release is a measured one that defines this operator."""
    return installed() is not None and not (
        any(predates(release) for release, names in ADDED_IN.items() if operator in names)
        or any(not predates(release) for release, names in REMOVED_IN.items() if operator in names)
    )
