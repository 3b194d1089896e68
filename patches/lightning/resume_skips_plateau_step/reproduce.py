"""A resumed run with ReduceLROnPlateau lowers its rate an epoch late.

Right: it has the rates of the unbroken run.
"""

from autopatch.reproducer import run


def find_fault():
    import torch
    from reproduce_support import Model, Rows, difference

    class Stalled(Model):
        def observe(self, batch):
            self.log("error", 1.0)
            return self.trainer.optimizers[0].param_groups[0]["lr"]

        def configure_optimizers(self):
            optimizer = super().configure_optimizers()
            plateau = torch.optim.lr_scheduler.ReduceLROnPlateau(optimizer, factor=0.5, patience=0)
            return {"optimizer": optimizer, "lr_scheduler": plateau, "monitor": "error"}

    options = {"model": Stalled, "max_epochs": 3}
    return difference(Rows, 8, at_epoch_end=True, **options) or difference(Rows, 6, **options)


if __name__ == "__main__":
    run(find_fault)
