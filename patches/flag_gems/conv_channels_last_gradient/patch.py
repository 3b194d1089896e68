"""The weight gradient of `conv1d` and `conv2d` is scrambled for a channels-last weight.

The backward pass allocates a contiguous gradient, and writes it with the strides of the weight.
For a channels-last input that kernel doesn't compile: it indexes a stride, and Triton has made a
constant of a stride of 1.

The patch passes the gradient's own strides, and drops the needless indexing.

Found by comparing FlagGems with torch on torch's OpInfo samples.
"""

from autopatch import Patch

patch = Patch(kind="wrong-result", affects=">=4.2.0")

MODULE = "flag_gems.ops.conv2d"

patch.edit(
    MODULE,
    "*weight.stride()",
    "*weight_back.stride()",
    "Conv2d.backward",
    when=lambda weight: not weight.is_contiguous(),
)
patch.edit(
    MODULE,
    "ci_point_value * input_c_stride[None]",
    "input_c_stride * ci_point_value",
    "conv2d_backward_kernel_weight",
    optional=True,
)
