"""An autotuned kernel raises AttributeError if None is passed for a tensor that it would restore.

The hooks for `reset_to_zero` and `restore_value` take each named argument for a tensor, although
None is how a kernel's optional pointers are left out.

The patch skips such an argument.
"""

from __future__ import annotations

from autopatch import Patch

patch = Patch(
    kind="crash",
    affects=">=3.0,<3.8",
    upstream="https://github.com/fla-org/flash-linear-attention/pull/893",
)

MODULE = "triton.runtime.autotuner"


def skip_none(hook: str, call: str, positional: str, fixed: str) -> None:
    """Before 3.2 the hooks take the arguments by position."""
    within = f"Autotuner.__init__.{hook}"
    by_name, by_position = (
        (f"{argument}.{call}", f"None if {argument} is None else {argument}.{call}")
        for argument in ("kwargs[name]", positional)
    )
    patch.edit(MODULE, *by_name, within, fixed=fixed).otherwise(MODULE, *by_position, within)


skip_none("_pre_hook", "zero_(", "args[i]", fixed="is not None")
skip_none("_pre_hook", "clone(", "args[i]", fixed="is not None")
skip_none("_post_hook", "copy_(", "args[j]", fixed="restore_copies.items()")
