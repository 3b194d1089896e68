import torch
from reproduce_support import Model, Rows, job

schedulers = torch.optim.lr_scheduler


class Scheduled(Model):
    def observe(self, batch):
        self.log("error", 1.0)
        return self.trainer.optimizers[0].param_groups[0]["lr"]

    def schedule(self, optimizer):
        return schedulers.ExponentialLR(optimizer, 0.5)

    def configure_optimizers(self):
        optimizer = super().configure_optimizers()
        schedule = {"scheduler": self.schedule(optimizer), "monitor": "error"}
        return {"optimizer": optimizer, "lr_scheduler": schedule}


class Stalled(Scheduled):
    def schedule(self, optimizer):
        return schedulers.ReduceLROnPlateau(optimizer, patience=0)


def results():
    yield "unbroken", job(Rows, Stalled, max_epochs=3)
    yield "another scheduler", job(Rows, Scheduled, stop=6, max_epochs=3)
