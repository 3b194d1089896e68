"""With automatic names, load_state takes an older checkpoint than the last that was saved.

Right: the third run gets the weight that the second saved.
"""

import tempfile

from reproduce_support import accelerator

from autopatch.reproducer import run


def find_fault():
    import torch
    from accelerate.utils import ProjectConfiguration

    def train(folder, resumes, steps):
        project = ProjectConfiguration(folder, automatic_checkpoint_naming=True, total_limit=2)
        job = accelerator(project)
        model = job.prepare(torch.nn.Linear(1, 1))
        model.bias.data.zero_()
        if resumes:
            job.load_state()
        for _ in range(steps):
            model.bias.data += 1
            job.save_state()
        return model.bias.item()

    with tempfile.TemporaryDirectory() as folder:
        train(folder, False, 4)
        train(folder, True, 2)
        steps = train(folder, True, 0)
    if steps != 6:
        return f"after 6 saved steps, the run resumed at step {steps:.0f}"


if __name__ == "__main__":
    run(find_fault)
