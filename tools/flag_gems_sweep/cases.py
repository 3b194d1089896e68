"""Which operators the sweep calls, and with which dtypes, layouts and forms of call."""

from __future__ import annotations

from typing import Any

DTYPES = "float32", "int32", "bool", "int64", "float16", "bfloat16"
LAYOUTS = "contiguous", "strided", "transposed", "expanded"

# Their results are random or undefined.
LEFT_OUT = (
    *("rand", "dropout", "normal", "uniform", "multinomial", "exponential"),
    *("empty", "bernoulli", "rrelu", "sparse", "cauchy", "geometric", "fractional_max_pool"),
)
# These reach a replaced operator of another name.
INDIRECT = {
    *("layer_norm", "group_norm", "batch_norm", "cross_entropy", "linear", "matmul"),
    *("logsigmoid", "max_pool2d", "vector_norm", "unique", "__getitem__"),
}


def operators() -> dict[str, Any]:
    import flag_gems
    from torch.testing._internal.common_methods_invocations import op_db

    names = INDIRECT | {entry[0].split(".")[0].strip("_") for entry in flag_gems._FULL_CONFIG}
    return {
        op.full_name: op
        for op in op_db
        if op.name.split(".")[-1] in names and not any(word in op.name for word in LEFT_OUT)
    }


def rows(op: Any, dtype: str) -> list[tuple[str, str]]:
    """The forms and layouts. Each costs compilations, so only float32 gets them all."""
    found = [("call", layout) for layout in LAYOUTS]
    if dtype == "float32":
        if op.inplace_variant:
            found += [("in-place", layout) for layout in LAYOUTS[:3]]
        if op.supports_out:
            found += [("out", layout) for layout in LAYOUTS[:2]]
    if op.supports_autograd and "float" in dtype:
        found += [("backward", layout) for layout in LAYOUTS[: 4 if dtype == "float32" else 1]]
    return found


def laid_out(tensor: Any, layout: str) -> Any:
    """A copy in new memory. An expanded one repeats the first row."""
    from torch.testing._internal.common_utils import noncontiguous_like

    tensor = tensor.detach().contiguous().clone()
    if layout == "strided":
        return noncontiguous_like(tensor)
    if layout == "transposed":
        backwards = list(reversed(range(tensor.ndim)))
        return tensor.permute(backwards).contiguous().permute(backwards)
    if layout == "expanded" and tensor.ndim:
        return tensor[:1].clone().expand(tensor.shape)
    return tensor
