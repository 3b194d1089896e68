"""`rms_norm` and `nn.RMSNorm` without an `eps` add 1e-5 to the mean square, and torch 1.2e-7.

Activations of about 0.003, which small embeddings have, come out a third too small.

The patch passes torch's default: the epsilon of float32, or of float64 for such an input. Every
result of a call without `eps` moves, also of a direct call. Calls that name one keep their bits.

Found by reading the code.
"""

from __future__ import annotations

from types import ModuleType
from typing import Any

from autopatch import Patch

from .. import dtypes, operators
from ..call import Call

patch = Patch(kind="wrong-result", affects=">=4.2.0")


@patch.probe
def the_default_is_a_number(module: ModuleType) -> bool:
    return patch.finds("flag_gems.ops.rms_norm", "rms_norm", faulty="eps=1e-5", fixed="eps=None")


def lacks_eps(*args: Any, eps: float | None = None, **options: Any) -> bool:
    return (args[3] if len(args) > 3 else eps) is None


def with_torchs_eps(call: Call) -> Any:
    return call.run({3: 2.0**-52 if dtypes.name(call[0].dtype) == "float64" else 2.0**-23})


ROW = lacks_eps, with_torchs_eps
operators.fix(patch, {"rms_norm.rms_norm": ROW}, fits_signature=False)
operators.fix(patch, {"_fused_rms_norm._fused_rms_norm": ROW}, "5.3.4", fits_signature=False)
