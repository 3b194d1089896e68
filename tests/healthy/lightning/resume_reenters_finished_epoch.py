from reproduce_support import Rows, job, loader


def results():
    yield "within an epoch", job(Rows, stop=2, max_steps=8)
    yield "by epochs", job(loader, stop=4, at_epoch_end=True, max_epochs=2)
