import torch
from reproduce_support import Model, Rows, job, loader


class Drawing(Model):
    def observe(self, batch):
        return torch.rand(2)


class Reseeding(Drawing):
    def on_train_start(self):
        torch.manual_seed(100 + self.global_step)


def results():
    yield "unbroken", job(lambda: loader(shuffle=True), Drawing, max_epochs=2)
    yield "a new seed", job(Rows, Drawing, stop=2, seeds=(0, 1), max_epochs=2)
    yield "the program's own state", job(Rows, Reseeding, stop=2, max_epochs=2)
