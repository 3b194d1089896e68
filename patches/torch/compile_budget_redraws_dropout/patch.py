"""Under a low `activation_memory_budget`, the compiled backward draws a new dropout mask.

The partitioner then saves little but the graph's inputs, and recomputes random operators in the
backward without their generator state. About half of the gradient's entries are wrong.

The patch saves the results of the random operators that the backward would run again. Under
inductor these are mostly seeds. Attention without dropout is still recomputed, and so is all that
is under activation checkpointing, which restores the generator.
"""

from __future__ import annotations

from types import ModuleType
from typing import Any

from autopatch import Patch

patch = Patch(
    kind="wrong-result",
    affects=">=2.4",
    upstream="https://github.com/pytorch/pytorch/issues/190758",
)


def draws(node: Any) -> bool:
    import torch

    if torch.Tag.nondeterministic_seeded not in getattr(node.target, "tags", ()):
        return False
    schema = node.target._schema.arguments
    given = {argument.name: argument.default_value for argument in schema} | dict(node.kwargs)
    given |= {argument.name: value for argument, value in zip(schema, node.args, strict=False)}
    is_off = given.get("dropout_p") == 0 or False in (given.get("train"), given.get("training"))
    return not is_off


def ancestors(outputs: Any, known: set[Any]) -> set[Any]:
    """The nodes that must run to give these outputs, when the `known` ones are at hand."""
    found: set[Any] = set()
    waiting = [node for node in outputs if hasattr(node, "all_input_nodes")]
    while waiting:
        if (node := waiting.pop()) not in found and node not in known:
            found.add(node)
            waiting += node.all_input_nodes
    return found


def redrawn(joint_module: Any, saved: list[Any], num_fwd_outputs: int) -> list[Any]:
    """The random tensors of the forward that the backward would draw again."""
    import torch
    from torch._functorch.partitioners import must_recompute
    from torch.utils._pytree import tree_leaves

    nodes = list(joint_module.graph.nodes)
    random = [node for node in nodes if draws(node) and not must_recompute(node)]
    if not random:
        return []
    outputs = tree_leaves(nodes[-1].args, is_leaf=lambda value: value is None)
    forward = ancestors(outputs[:num_fwd_outputs], set())
    backward = ancestors(outputs[num_fwd_outputs:], set(saved))
    results: list[Any] = []
    for node in random:
        if node in forward and node in backward:
            has_several = isinstance(node.meta.get("val"), (tuple, list))
            results += node.users if has_several else [node]
    return [n for n in results if n in backward and isinstance(n.meta.get("val"), torch.Tensor)]


def would_redraw(
    joint_module: Any, saved_values: list[Any], *args: Any, num_fwd_outputs: int, **kwargs: Any
) -> bool:
    return bool(redrawn(joint_module, saved_values, num_fwd_outputs))


@patch.probe
def saves_only_the_inputs(module: ModuleType) -> bool:
    return patch.finds(module, "choose_saved_values_set", faulty="return node_info.inputs")


@patch.after("torch._functorch.partitioners")
def save_random_results(module: ModuleType) -> None:
    @patch.wrap(module, "_extract_fwd_bwd_modules", when=would_redraw)
    def _extract_fwd_bwd_modules(
        original: Any, /, joint_module: Any, saved_values: list[Any], *args: Any, **kwargs: Any
    ) -> Any:
        # A new list: at a budget of 0 the given one is the partitioner's own list of inputs.
        saved = [*saved_values, *redrawn(joint_module, saved_values, kwargs["num_fwd_outputs"])]
        return original(joint_module, saved, *args, **kwargs)
