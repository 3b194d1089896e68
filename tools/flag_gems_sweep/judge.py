"""Whether FlagGems' answer is one that torch could have given."""

from __future__ import annotations

import hashlib
from typing import Any

import torch
from torch.utils._pytree import tree_leaves

from .call import Call, tensors_in

TOLERANCE = 2e-2
# They may order equal elements in any way.
FREE_TIES = "topk", "sort", "argsort", "kthvalue", "mode", "median", "nanmedian"


def difference(name: str, ours: Call, got: Any, theirs: Call, expected: Any) -> str:
    """What is wrong with the result, or with the arguments after the call. Empty if nothing."""
    arguments = [tensors_in((call.args, call.kwargs)) for call in (ours, theirs)]
    if name in FREE_TIES and ours.form != "backward":
        got, expected = _without_ties(ours, got), _without_ties(theirs, expected)
        arguments = [each[:1] for each in arguments]
    if name.endswith("svd") and ours.form == "call" and ours.kwargs.get("compute_uv", True):
        got, expected = _without_signs(name, *got), _without_signs(name, *expected)
    got, expected = tree_leaves(got), tree_leaves(expected)
    if len(got) != len(expected):
        return f"{len(got)} results, not {len(expected)}"
    for label, pair in ("result", (got, expected)), ("argument", arguments):
        for place, (mine, right) in enumerate(zip(*pair, strict=True)):
            if why := _difference(mine, right):
                return f"{label} {place}: {why}"
    return ""


def _without_ties(call: Call, result: Any) -> Any:
    if call.function.name == "argsort":
        result = None, result
    elif isinstance(result, torch.Tensor):
        return result
    values, indices = result
    at = 2 if call.function.name in ("topk", "kthvalue") else 1
    dim = call.args[at] if len(call.args) > at else call.kwargs.get("dim", -1)
    kept = indices if indices.ndim == call.args[0].ndim else indices.unsqueeze(dim)
    chosen = call.args[0].cpu().gather(dim, kept.cpu())
    if call.function.name == "mode":  # Several values may be equally frequent.
        return chosen.flatten() == values.cpu().flatten(), (call.args[0].cpu() == chosen).sum(dim)
    if call.kwargs.get("stable"):
        return values, indices
    if (call.function.name, *call.args[4:]) == ("topk", False) or call.kwargs.get(
        "sorted"
    ) is False:
        return values.sort(dim).values, chosen.sort(dim).values
    return values, chosen


def _without_signs(name: str, left: Any, values: Any, right: Any) -> Any:
    """A pair of singular vectors may have either sign, which their product doesn't show."""
    rank, rows = values.shape[-1], right.mT if name == "svd" else right
    return values, left[..., :rank] * values.unsqueeze(-2) @ rows[..., :rank, :]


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
