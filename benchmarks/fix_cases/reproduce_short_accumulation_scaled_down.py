"""Trainer divides the last, shorter group of an epoch by the full gradient_accumulation_steps.

Right: with equal samples every update is the same, whatever the size of its group.
"""

import os
import tempfile

from autopatch.reproducer import run

os.environ["CUDA_VISIBLE_DEVICES"] = ""
os.environ["HF_HUB_OFFLINE"] = "1"


def find_fault():
    import torch
    from transformers import Trainer, TrainingArguments

    class Slope(torch.nn.Module):
        def __init__(self):
            super().__init__()
            self.w = torch.nn.Parameter(torch.zeros(()))

        def forward(self, x):
            return {"loss": (self.w * x).mean()}  # the gradient is 1 for every batch

    model = Slope()
    with tempfile.TemporaryDirectory() as folder:
        args = TrainingArguments(
            folder,
            use_cpu=True,
            num_train_epochs=1,
            per_device_train_batch_size=1,
            gradient_accumulation_steps=4,
            optim="sgd",
            learning_rate=1.0,
            lr_scheduler_type="constant",
            max_grad_norm=0.0,
            save_strategy="no",
            report_to=[],
            disable_tqdm=True,
        )
        trainer = Trainer(model, args, train_dataset=[{"x": torch.ones(1)}] * 5)
        trainer.train()
    assert trainer.state.global_step == 2
    if abs(model.w.item() + 2) > 1e-5:
        return f"two updates of 1 moved the weight by {-model.w.item()}"


if __name__ == "__main__":
    run(find_fault)
