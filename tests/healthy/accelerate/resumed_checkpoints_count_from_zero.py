import os
import tempfile

from accelerate.utils import ProjectConfiguration
from reproduce_support import accelerator


def results():
    with tempfile.TemporaryDirectory() as folder:
        for first in (0, 7):
            project = ProjectConfiguration(
                folder, automatic_checkpoint_naming=True, iteration=first
            )
            job = accelerator(project)
            job.save_state()
            job.load_state()
            job.save_state()
        yield "names", sorted(os.listdir(os.path.join(folder, "checkpoints")))
