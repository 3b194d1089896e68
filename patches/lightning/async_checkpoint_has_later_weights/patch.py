"""`AsyncCheckpointIO` silently saves weights from later steps than the checkpoint's own.

Its thread writes the model's and the optimizer's own tensors, while training goes on changing them.

The patch hands the thread copies, as later releases do. They take memory until they are written.
"""

from __future__ import annotations

from types import ModuleType
from typing import Any

from autopatch import Patch

from ..package_names import PYTORCH

patch = Patch(
    kind="wrong-result",
    affects=">=2.5.2,<2.5.4",
    upstream="https://github.com/Lightning-AI/pytorch-lightning/pull/21079",
)


@patch.probe
def hands_over_the_tensors(module: ModuleType) -> bool:
    return patch.finds(
        module, "AsyncCheckpointIO", faulty="self._executor.submit(", fixed="_clone_tensor"
    )


@patch.after(f"{PYTORCH}.plugins.io.async_plugin")
def copy_them(module: ModuleType) -> None:
    @patch.wrap(module.AsyncCheckpointIO, "save_checkpoint", when=lambda *args, **kwargs: True)
    def save_checkpoint(original: Any, plugin: Any, *args: Any, **kwargs: Any) -> None:
        original(plugin, *map(snapshot, args), **snapshot(kwargs))


def snapshot(value: Any) -> Any:
    """A copy of the dictionaries, lists and tensors in it. Tied weights stay tied."""
    import copy

    import torch

    copies: dict[Any, Any] = {}

    def copied(part: Any) -> Any:
        if isinstance(part, dict):
            # A shallow copy keeps the class, and the `_metadata` of a module's state.
            new = copy.copy(part)
            new.update((key, copied(each)) for key, each in part.items())
            return new
        if type(part) in (list, tuple):
            return type(part)(map(copied, part))
        if not isinstance(part, torch.Tensor):
            return part
        if type(part) is not torch.Tensor or part.layout != torch.strided:
            return part.detach().clone()
        place = (part.device, part.data_ptr(), part.dtype, part.shape, part.stride())
        if place not in copies:
            copies[place] = part.detach().clone()
        return copies[place]

    return copied(value)
