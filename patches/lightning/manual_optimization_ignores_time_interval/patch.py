"""Under manual optimization, `ModelCheckpoint(train_time_interval=...)` silently never saves.

The branch for manual optimization knows only `every_n_train_steps`, and returns. It was found by
comparing releases.

With a time interval, the patch takes the general branch, as earlier releases do.
"""

from __future__ import annotations

from autopatch import Patch

from ..package_names import PYTORCH

patch = Patch(kind="wrong-result", affects=">=2.6")

patch.edit(
    f"{PYTORCH}.callbacks.model_checkpoint",
    "if not pl_module.automatic_optimization:",
    "if not pl_module.automatic_optimization and self._train_time_interval is None:",
    within="ModelCheckpoint.on_train_batch_end",
    when=lambda self, pl_module: (
        not pl_module.automatic_optimization and self._train_time_interval is not None
    ),
)
