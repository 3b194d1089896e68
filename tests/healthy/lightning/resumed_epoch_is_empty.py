from reproduce_support import Model, Rows, job


class Skipping(Model):
    def on_train_batch_start(self, batch, index):
        self.seen.append(index)
        return -1 if self.current_epoch == 1 else None


def results():
    yield "a hook ends the epoch", job(Rows, Skipping, stop=4, at_epoch_end=True, max_epochs=3)
