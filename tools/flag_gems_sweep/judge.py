"""Whether FlagGems' answer is one that torch could have given."""

from __future__ import annotations

import hashlib
from typing import Any

import torch
from torch.utils._pytree import tree_leaves

from .call import Call, tensors_in

TOLERANCE = 2e-2
# They may order equal elements in any way.
FREE_TIES = "topk", "sort"


def difference(name: str, ours: Call, got: Any, theirs: Call, expected: Any) -> str:
    """What is wrong with the result, or with the arguments after the call. Empty if nothing."""
    arguments = [tensors_in((call.args, call.kwargs)) for call in (ours, theirs)]
    if name in FREE_TIES and ours.form != "backward":
        got, expected = _without_ties(ours, got), _without_ties(theirs, expected)
        arguments = [each[:1] for each in arguments]
    got, expected = tree_leaves(got), tree_leaves(expected)
    if len(got) != len(expected):
        return f"{len(got)} results, not {len(expected)}"
    for label, pair in ("result", (got, expected)), ("argument", arguments):
        for place, (mine, right) in enumerate(zip(*pair, strict=True)):
            if why := _difference(mine, right):
                return f"{label} {place}: {why}"
    return ""


def _without_ties(call: Call, result: Any) -> Any:
    values, indices = result
    at = 2 if call.function.name == "topk" else 1
    dim = call.args[at] if len(call.args) > at else call.kwargs.get("dim", -1)
    chosen = call.args[0].cpu().gather(dim, indices.cpu())
    if call.kwargs.get("stable"):
        return values, indices
    if call.args[4:] == (False,) or call.kwargs.get("sorted") is False:
        return values.sort(dim).values, chosen.sort(dim).values
    return values, chosen


def _difference(got: Any, expected: Any) -> str:
    relative = absolute = TOLERANCE
    if isinstance(got, torch.Tensor) and isinstance(expected, torch.Tensor):
        if got.device != expected.device:
            return f"on {got.device}, not {expected.device}"
        # Many workers share the GPU, and each wait for it is long.
        got, expected = got.detach().cpu(), expected.detach().cpu()
        if not (expected.is_floating_point() or expected.is_complex()):
            relative = absolute = 0
        elif expected.element_size() == 2 and expected.numel():
            # Sums of 16-bit terms round at the scale of the terms, also where they cancel.
            scale = float(expected.float().nan_to_num(0, 0, 0).abs().max())
            absolute += 4 * torch.finfo(expected.dtype).eps * scale
    try:
        torch.testing.assert_close(got, expected, rtol=relative, atol=absolute, equal_nan=True)
    except (AssertionError, TypeError) as error:
        return " ".join(str(error).split())[:170]
    return ""


def bits(result: Any) -> str:
    digest = hashlib.sha256()
    for leaf in tree_leaves(result):
        if isinstance(leaf, torch.Tensor):
            flat = torch.empty(leaf.numel(), dtype=leaf.dtype).copy_(leaf.detach().flatten())
            digest.update(flat.view(torch.uint8).numpy().tobytes() if leaf.numel() else b"")
        else:
            digest.update(repr(leaf).encode())
    return digest.hexdigest()[:8]
