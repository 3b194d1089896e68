"""Whether a guard may look at a tensor's values."""

from __future__ import annotations

from typing import Any


def can_read(tensor: Any) -> bool:
    """False where reading would break a trace or a capture, or talk to other ranks."""
    import torch

    if torch.compiler.is_compiling() or torch.jit.is_tracing():
        return False
    return (
        type(tensor) in (torch.Tensor, torch.nn.Parameter)
        and not (tensor.is_meta or tensor.is_nested or tensor.layout is not torch.strided)
        and not torch._C._are_functorch_transforms_active()
        and not any(
            torch._C._get_dispatch_mode(key) is not None
            for key in (torch._C._TorchDispatchModeKey.FAKE, torch._C._TorchDispatchModeKey.PROXY)
        )
        and not (tensor.is_cuda and torch.cuda.is_current_stream_capturing())
    )
