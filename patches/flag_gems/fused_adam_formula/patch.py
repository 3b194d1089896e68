"""`Adam(fused=True)` takes wrong steps with weight decay, `amsgrad` or a `GradScaler`.

FlagGems' kernel decays the weights as AdamW does, keeps the maximum of the corrected second moment,
and multiplies the gradients by the scale that it should divide by. It is also compiled anew at
every step, because the bias corrections and the learning rate are constants in it.

The patch mends the three formulas in the same kernel, and makes arguments of those constants.
Parameters other than float32, which it refuses, go to torch. Only git trees replace this operator,
v5.3.4 among them.

Found by reading the code.
"""

from __future__ import annotations

from typing import Any

from autopatch import Patch

from .. import dtypes, operators
from ..torch_kernels import by_torch

patch = Patch(kind="wrong-result", affects=[])

MODULE = "flag_gems.ops._fused_adam"
CHANGING = ["lr", "bias_correction1", "bias_correction2"]
DECAY = "grad_load = grad_load + weight_decay * param_load if weight_decay != 0 else grad_load"

for old, new in {
    "exp_avg_load = ": f"{DECAY}; exp_avg_load = ",
    "denom + weight_decay * param_load": "denom",
    "max_exp_avg_sq_load, corrected_exp_avg_sq": "max_exp_avg_sq_load, exp_avg_sq_new",
    "tl.sqrt(max_exp_avg_sq_new)": "tl.sqrt(max_exp_avg_sq_new / bias_correction2)",
    "@triton.jit": f"@triton.jit(do_not_specialize={CHANGING})",
    **{f" {name}: tl.constexpr": f" {name}" for name in CHANGING},
}.items():
    patch.edit(MODULE, old, new, "_fused_adam_kernel")
patch.edit(MODULE, "g * grad_scale", "g.div_(grad_scale)", "_fused_adam")


def is_not_float32(parameters: Any) -> bool:
    return any(dtypes.name(each.dtype) != "float32" for each in parameters)


def takes_a_wrong_formula(*tensors: Any, **options: Any) -> bool:
    is_scaled = options.get("grad_scale") is not None
    return bool(options.get("weight_decay") or options.get("amsgrad") or is_scaled)


IN_PLACE = is_not_float32, by_torch("_fused_adam_")
operators.fix(patch, {"_fused_adam._fused_adam_": IN_PLACE}, since="5.3.4")
operators.watch(patch, {"_fused_adam._fused_adam": takes_a_wrong_formula}, since="5.3.4")
