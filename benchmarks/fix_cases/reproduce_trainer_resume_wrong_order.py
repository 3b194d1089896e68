"""Trainer, resumed within its second epoch, trains on some samples twice and on others not at all.

Right: the resumed run sees the samples that the unbroken run saw after the checkpoint.
"""

import os
import tempfile

from autopatch.reproducer import run

os.environ["CUDA_VISIBLE_DEVICES"] = ""
os.environ["HF_HUB_OFFLINE"] = "1"


def find_fault():
    import torch
    from transformers import Trainer, TrainingArguments

    def run(folder, checkpoint=None):
        seen = []

        class Recorder(torch.nn.Module):
            def __init__(self):
                super().__init__()
                self.w = torch.nn.Parameter(torch.zeros(1))

            def forward(self, x):
                seen.append(int(x))
                return {"loss": (self.w * x).mean()}

        args = TrainingArguments(
            folder,
            use_cpu=True,
            num_train_epochs=2,
            per_device_train_batch_size=1,
            save_steps=13,
            report_to=[],
            disable_tqdm=True,
        )
        samples = [{"x": torch.tensor([float(n)])} for n in range(10)]
        Trainer(Recorder(), args, train_dataset=samples).train(resume_from_checkpoint=checkpoint)
        return seen

    with tempfile.TemporaryDirectory() as folder:
        expected = run(folder)[13:]
        got = run(folder, os.path.join(folder, "checkpoint-13"))
    if got != expected:
        return f"got {got}, expected {expected}"


if __name__ == "__main__":
    run(find_fault)
