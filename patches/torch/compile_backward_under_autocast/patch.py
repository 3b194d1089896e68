"""Compiled under autocast, a float32 region gets its gradient in half precision.

AOTAutograd traces the backward under the caller's autocast. torch documents that each backward
operator runs in the type of its forward, and eager code does so. The gradient of code under
`autocast(enabled=False)` loses precision, or overflows.

The patch turns autocast off for the backward of each operator that did not run in autocast's type,
and of each `autograd.Function` that ran outside autocast. All others are traced as before. From 2.9
on, a program that sets `torch._functorch.config.backward_pass_autocast` gets what it sets.
"""

from __future__ import annotations

from collections.abc import Iterator
from types import ModuleType
from typing import Any

from autopatch import Patch

from .. import autocasts

patch = Patch(
    kind="wrong-result",
    affects=">=2.4",
    upstream="https://github.com/pytorch/pytorch/issues/153044",
)

# Our default for torch's setting, which tells a program that sets "same_as_forward" from one that
# sets nothing.
DEFAULT = "same_as_each_forward_operator"
OUTSIDE_AUTOCAST = "autopatch: the forward ran outside autocast"
# Parts of the names of the derivatives that multiply matrices, which autocast would narrow.
PRODUCTS = ("mm", "mv", "conv", "linalg", "attention", "solve", "euclidean")
OPERANDS = ("self", "mat1", "mat2", "batch1", "batch2", "weight", "query")


def nodes_behind(outputs: Any) -> Iterator[Any]:
    waiting, seen = [each.grad_fn for each in outputs], set()
    while waiting:
        if (node := waiting.pop()) is not None and node not in seen:
            seen.add(node)
            waiting += [earlier for earlier, _ in node.next_functions]
            yield node


def ran_outside_autocast(node: Any, gradients: Any) -> bool:
    """`gradients` have the types of the node's results."""
    import torch

    if isinstance(node, torch.autograd.function.BackwardCFunction):
        # Its code may mix types and rely on autocast, whatever the type of its result.
        return OUTSIDE_AUTOCAST in node.metadata
    narrowed = autocasts.active().values()
    return all(each is None or each.dtype not in narrowed for each in gradients)


def leave_autocast(gradients: Any) -> None:
    """The autograd engine restores the state of autocast after each node."""
    import torch

    if ran_outside_autocast(torch._C._current_autograd_node(), gradients):
        for device in autocasts.active():
            torch.set_autocast_enabled(device, False)


def follow_the_forward(outputs: Any) -> None:
    if autocasts.active():
        for node in nodes_behind(outputs):
            node.register_prehook(leave_autocast)


def resolve(setting: Any, outputs: Any) -> Any:
    if setting != DEFAULT:
        return setting
    follow_the_forward(outputs)
    return "same_as_forward"


def narrows_a_gradient(needed_outs: Any) -> bool:
    def is_a_wide_product(node: Any) -> bool:
        if not any(part in node.name().lower() for part in PRODUCTS):
            return OUTSIDE_AUTOCAST in node.metadata
        # 2.4 does not give the types of a node's results, and a product's operands have the same.
        operands = (getattr(node, f"_saved_{name}", None) for name in OPERANDS)
        return ran_outside_autocast(node, getattr(node, "_input_metadata", operands))

    return bool(autocasts.active()) and any(map(is_a_wide_product, nodes_behind(needed_outs)))


SETTING = "torch._functorch.config.backward_pass_autocast"

patch.edit(
    "torch._functorch._aot_autograd.graph_capture_wrappers",
    SETTING,
    f"_resolve({SETTING}, needed_outs)",
    within="create_joint",
    names={"_resolve": resolve},
    when=narrows_a_gradient,
).otherwise(
    "torch._functorch._aot_autograd.traced_function_transforms",
    "setup_stacktrace_preservation_hooks(",
    "_follow_the_forward(needed_outs); setup_stacktrace_preservation_hooks(",
    within="create_joint",
    names={"_follow_the_forward": follow_the_forward},
    when=narrows_a_gradient,
)
patch.edit(
    "torch._functorch.config",
    'backward_pass_autocast = "same_as_forward"',
    f'backward_pass_autocast = "{DEFAULT}"',
    optional=True,
)


@patch.after("torch._functorch.autograd_function")
def mark_functions_outside_autocast(module: ModuleType) -> None:
    """Dynamo turns each `autograd.Function` into a call of this operator."""

    @patch.wrap(module.AutogradFunctionApply, "__call__")
    def __call__(original: Any, /, *args: Any, **kwargs: Any) -> Any:
        outputs = original(*args, **kwargs)
        if not autocasts.active():
            for output in outputs if isinstance(outputs, (list, tuple)) else [outputs]:
                if node := getattr(output, "grad_fn", None):
                    node.metadata[OUTSIDE_AUTOCAST] = True
        return outputs

    # Without a watch, `impact` would say that it cannot follow the edit of the default.
    patch.watch(module.AutogradFunctionApply, "__call__")
