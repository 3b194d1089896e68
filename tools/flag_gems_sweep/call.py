"""One call of an operator, on inputs of its own."""

from __future__ import annotations

from typing import Any

import torch
from torch.utils._pytree import tree_leaves, tree_map_only

from .cases import laid_out


def tensors_in(tree: Any) -> list[Any]:
    return [leaf for leaf in tree_leaves(tree) if isinstance(leaf, torch.Tensor)]


class Call:
    """Everything is allocated in advance, so that FlagGems serves the operator alone."""

    def __init__(self, op: Any, sample: Any, form: str, layout: str) -> None:
        def copy(tensor: Any) -> Any:
            # With repeated indices, the result of a scatter is undefined.
            is_index = tensor is not sample.input and not tensor.is_floating_point()
            return laid_out(tensor, "contiguous" if layout == "expanded" and is_index else layout)

        self.form = form
        self.function = op.inplace_variant if form == "in-place" else op
        self.args, self.kwargs = tree_map_only(
            torch.Tensor, copy, ((sample.input, *sample.args), dict(sample.kwargs))
        )
        if form == "out":
            self.kwargs["out"] = tree_map_only(
                torch.Tensor, lambda t: laid_out(torch.ones_like(t), layout), self.forward()
            )
        if form == "backward":
            given = tensors_in(((sample.input, *sample.args), dict(sample.kwargs)))
            copies = zip(given, tensors_in((self.args, self.kwargs)), strict=True)
            self.leaves = [new.requires_grad_() for old, new in copies if old.requires_grad]
            torch.manual_seed(1)
            self.cotangents = {
                place: laid_out(torch.randn(t.shape, dtype=t.dtype, device=t.device), layout)
                for place, t in enumerate(tensors_in(self.forward()))
                if t.requires_grad
            }

    def forward(self) -> Any:
        return self.function(*self.args, **self.kwargs)

    def run(self) -> Any:
        result = self.forward()
        if self.form != "backward":
            return result
        outputs = [tensors_in(result)[place] for place in self.cotangents]
        return torch.autograd.grad(
            outputs, self.leaves, list(self.cotangents.values()), allow_unused=True
        )

    def describe(self) -> str:
        def brief(tensor: Any) -> str:
            return f"{str(tensor.dtype).removeprefix('torch.')}{list(tensor.shape)}"

        args, kwargs = tree_map_only(torch.Tensor, brief, (self.args, self.kwargs))
        words = [*map(str, args), *(f"{name}={value}" for name, value in kwargs.items())]
        return ", ".join(words).replace("'", "")[:240]
