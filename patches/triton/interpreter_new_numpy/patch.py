"""Under `TRITON_INTERPRET=1`, a loop with a run-time bound raises TypeError beside NumPy 2.4.

The interpreter holds a scalar in an array of one element and passes that to `int`, which NumPy no
longer allows. Nearly every kernel with a loop is hit.

The patch takes the element out first.

It was found by running kernels in the interpreter beside the newest NumPy.
"""

from __future__ import annotations

from autopatch import Patch

patch = Patch(kind="compat", affects=">=3.2,<3.7", requires={"numpy": ">=2.4"})

patch.edit(
    "triton.runtime.interpreter",
    "int(self.handle.data)",
    "int(self.handle.data.item())",
    within="_patch_lang_tensor",
    fixed="int(self.handle.data.squeeze())",
)
