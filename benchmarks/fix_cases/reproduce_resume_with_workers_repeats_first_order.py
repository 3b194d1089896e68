"""With loader workers, the first epoch after a resume is shuffled as epoch 0 was.

Right: the resumed run sees the samples in the order that the unbroken run does.
"""

import os
import tempfile

from autopatch.reproducer import run

os.environ["CUDA_VISIBLE_DEVICES"] = ""


def find_fault():
    import lightning
    import torch
    from torch.utils.data import DataLoader, DistributedSampler

    def run(epochs, resume=None, save=None):
        seen = []

        class Recorder(lightning.LightningModule):
            def __init__(self):
                super().__init__()
                self.w = torch.nn.Parameter(torch.zeros(1))

            def training_step(self, batch):
                seen.extend(batch.tolist())
                return (self.w * batch).mean()

            def configure_optimizers(self):
                return torch.optim.SGD(self.parameters(), lr=0.01)

        rows = range(8)
        sampler = DistributedSampler(rows, num_replicas=1, rank=0)
        trainer = lightning.Trainer(
            accelerator="cpu",
            max_epochs=epochs,
            logger=False,
            enable_checkpointing=False,
            enable_progress_bar=False,
            enable_model_summary=False,
        )
        trainer.fit(
            Recorder(), DataLoader(rows, 2, sampler=sampler, num_workers=1), ckpt_path=resume
        )
        if save:
            trainer.save_checkpoint(save)
        return seen

    unbroken = run(2)
    with tempfile.TemporaryDirectory() as folder:
        path = os.path.join(folder, "epoch.ckpt")
        run(1, save=path)
        got = run(2, resume=path)
    if got != unbroken[8:]:
        return f"got {got}, expected {unbroken[8:]}; the first epoch was {unbroken[:8]}"


if __name__ == "__main__":
    run(find_fault)
