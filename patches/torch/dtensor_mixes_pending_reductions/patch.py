"""Different reductions of sharded tensors add up wrongly: `a.sum() + b.mean()`.

Each result keeps a part on every rank until it is needed. To combine two, DTensor relabels the
parts of one as parts of the other kind, so a mean counts once for each rank. From 2.11 on it raises
an error. It was found by comparing DTensor with plain tensors on a hundred expressions.

The patch finishes the one reduction, and splits the result for the other.
"""

from __future__ import annotations

from types import ModuleType
from typing import Any

from autopatch import Patch

from .. import dtensors

patch = Patch(
    kind="wrong-result",
    affects=">=2.4,<2.11",
)


def relabelled_axes(current_spec: Any, target_spec: Any) -> list[int]:
    pairs = enumerate(zip(current_spec.placements, target_spec.placements, strict=False))
    # Subclasses of Partial, for norms and embeddings, cannot stand for just any value.
    return [
        axis
        for axis, (current, target) in pairs
        if type(target).__name__ == "Partial"
        and current.is_partial()
        and dtensors.pending(current) != dtensors.pending(target)
        and current_spec.mesh.size(axis) > 1
    ]


def relabels(local_tensor: Any, current_spec: Any, target_spec: Any, **options: Any) -> bool:
    return not options.get("is_backward") and bool(relabelled_axes(current_spec, target_spec))


def replicated_on(axes: list[int], spec: Any) -> Any:
    replicate = dtensors.package().Replicate()
    placements = [replicate if i in axes else each for i, each in enumerate(spec.placements)]
    return type(spec)(spec.mesh, tuple(placements), tensor_meta=spec.tensor_meta)


@patch.probe
def passes_parts_on(module: ModuleType) -> bool:
    return patch.finds(
        module,
        "redistribute_local_tensor",
        faulty="elif target.is_partial():",
        fixed="Redistribution from one partial type",
    )


@patch.after("torch.distributed.tensor._redistribute", "torch.distributed._tensor._redistribute")
def go_through_the_whole(module: ModuleType) -> None:
    @patch.wrap(module, "redistribute_local_tensor", when=relabels)
    def redistribute_local_tensor(
        original: Any, /, local_tensor: Any, current_spec: Any, target_spec: Any, **options: Any
    ) -> Any:
        axes = relabelled_axes(current_spec, target_spec)
        finished = replicated_on(axes, current_spec)
        whole = original(local_tensor, current_spec, finished, **options)
        # Every rank may hold the whole of an average, a maximum or a minimum.
        kinds = [dtensors.pending(each) for each in target_spec.placements]
        unsplit = [axis for axis in axes if kinds[axis] in ("avg", "max", "min")]
        return original(whole, finished, replicated_on(unsplit, target_spec), **options)
