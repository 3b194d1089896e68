"""With `automatic_checkpoint_naming`, a resumed run's progress is silently lost at the next stop.

The resumed run numbers its checkpoints from 0 again. `load_state()` then takes the old run's last
one for the newest, and `total_limit` deletes the new ones first. Without a limit, saving raises.

The patch goes on counting after the checkpoint that was loaded, unless the program has set
`iteration` or has saved already.
"""

from __future__ import annotations

import re
from pathlib import Path
from typing import Any

from autopatch import Patch

patch = Patch(kind="wrong-result", affects=">=1.9")


def next_number(self: Any, input_dir: str) -> int:
    """0 where the count is to stay as it is."""
    project, folder = self.project_configuration, Path(input_dir).resolve()
    if not (project.automatic_checkpoint_naming and project.project_dir) or project.iteration:
        return 0
    match = re.fullmatch(r"checkpoint_(\d+)", folder.name)
    is_ours = folder.parent == Path(project.project_dir, "checkpoints").resolve()
    return int(match[1]) + 1 if match and is_ours else 0


def go_on_counting(accelerator: Any, folder: str) -> None:
    accelerator.project_configuration.iteration += next_number(accelerator, folder)


patch.edit(
    "accelerate.accelerator",
    'logger.info(f"Loading states from',
    '_go_on_counting(self, input_dir); logger.info(f"Loading states from',
    within="Accelerator.load_state",
    fixed="project_configuration.iteration",
    names={"_go_on_counting": go_on_counting},
    when=next_number,
)
