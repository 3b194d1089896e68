from reproduce_support import Model, Rows, job, pl


class Weighing(Model):
    def observe(self, batch):
        return self.weight.item()


def results():
    def callbacks():
        return [pl.callbacks.GradientAccumulationScheduler({1: 2})]

    yield "before it begins", job(Rows, Weighing, stop=2, callbacks=callbacks, max_epochs=2)
