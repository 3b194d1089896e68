"""`Trainer` silently resumes without the trained adapter if the model has a second one.

peft saves the adapter "default" in the checkpoint's folder, and each other in a folder within it.
If there is such a folder, `Trainer` loads only those. The run goes on with the optimizer's state
and the schedule of the checkpoint, and an untrained adapter.

The patch loads "default" too.
"""

from __future__ import annotations

import os
from typing import Any

from autopatch import Patch

patch = Patch(kind="wrong-result", affects=">=4.48,<5.23")


def is_left_out(model: Any, resume_from_checkpoint: str, adapter_subdirs: list[str]) -> bool:
    files = {"adapter_model.safetensors", "adapter_model.bin"}
    is_saved = not files.isdisjoint(os.listdir(resume_from_checkpoint))
    return is_saved and "default" in model.peft_config and "default" not in adapter_subdirs


def after_the_default(model: Any, checkpoint: str, others: list[str], active: str) -> list[str]:
    if is_left_out(model, checkpoint, others):
        model.load_adapter(checkpoint, "default", is_trainable=active == "default")
    return others


patch.edit(
    "transformers.trainer",
    "for subdir_name in adapter_subdirs:",
    "for subdir_name in "
    "_after_the_default(model, resume_from_checkpoint, adapter_subdirs, active_adapter):",
    within="Trainer._load_from_checkpoint",
    fixed='load_adapter(resume_from_checkpoint, "default"',
    names={"_after_the_default": after_the_default},
    when=is_left_out,
)
