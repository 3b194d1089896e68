from reproduce_support import Model, Rows, job, loader


class Estimating(Model):
    def configure_optimizers(self):
        self.seen.append(self.trainer.estimated_stepping_batches)
        return super().configure_optimizers()


def results():
    yield "unbroken", job(Rows, Estimating, max_epochs=2)
    yield "no state", job(loader, Estimating, stop=4, at_epoch_end=True, max_epochs=2)
