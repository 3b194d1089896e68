"""The gradients of `BatchNorm2d` in training are wrong, and so are those of all layers before it.

cuDNN's forward pass saves the inverse deviation, in an argument that torch calls `save_var`.
FlagGems replaces only the backward pass, and takes that for the variance. It also rounds the
gradients of float32 parameters to the dtype of a 16-bit input.

The patch has the same kernel use the saved value as it is. Only git trees replace this operator,
v5.3.4 among them.

Found by training a ResNet with FlagGems and with torch.
"""

from autopatch import Patch

from .. import operators

patch = Patch(kind="wrong-result", affects=[])

NAME = "cudnn_batch_norm_backward"
MODULE = f"flag_gems.ops.{NAME}"

patch.edit(MODULE, "inv_std = tl_extra_shim.rsqrt(var + eps)", "inv_std = var", f"{NAME}_kernel")
for gradient in "weight_grad", "bias_grad":
    start = f"{gradient} = torch.empty((feat_dim,), dtype="
    patch.edit(MODULE, f"{start}input.dtype", f"{start}weight.dtype", NAME)

operators.watch(patch, {f"{NAME}.{NAME}": lambda x: x.numel() > 0}, since="5.3.4")
