import importlib.util

from reproduce_support import job


def results():
    if not importlib.util.find_spec("torchdata"):
        return
    from torchdata.stateful_dataloader import StatefulDataLoader

    def resumed(*loaders, **options):
        return job(iter(loaders).__next__, max_epochs=2, stop=4, at_epoch_end=True, **options)

    def plain(rows=8, **options):
        return StatefulDataLoader(range(rows), 2, **options)

    yield "in order", resumed(plain(), plain())
    yield "more rows", resumed(plain(), plain(12))
    yield "more workers", resumed(plain(), plain(num_workers=1))
    yield "a limit", resumed(plain(12), plain(12), limit_train_batches=4)
