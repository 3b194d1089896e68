"""A hook that is added to a submodule after the first compiled call silently never runs.

`torch._dynamo.config.skip_nnmodule_hook_guards` is on by default, so compiled code does not check
that a module still has no hooks.

The patch turns that default off, and a program can still set it. It is opt-in, because the checks
cost time on every call of compiled code, and the default is a deliberate trade.
"""

from __future__ import annotations

from autopatch import Patch

patch = Patch(
    kind="wrong-result",
    affects=">=2.5",
    upstream="https://github.com/pytorch/pytorch/issues/117758",
    opt_in=True,
)

patch.edit(
    "torch._dynamo.config",
    "skip_nnmodule_hook_guards = True",
    "skip_nnmodule_hook_guards = False",
    # Before modules were inlined by default, any change of a module made dynamo compile again.
    fixed='"TORCHDYNAMO_INLINE_INBUILT_NN_MODULES", "0"',
)
