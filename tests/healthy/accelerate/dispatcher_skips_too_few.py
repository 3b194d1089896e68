from reproduce_support import accelerator, loader, on_two_ranks, rows


def skip(**options):
    job = accelerator(**options)
    return rows(job.skip_first_batches(loader(job), 2))


def results():
    yield "one rank", skip(dispatch_batches=True)
    yield "each rank reads", on_two_ranks(lambda folder: skip())
    yield "split", on_two_ranks(lambda folder: skip(dispatch_batches=True, split_batches=True))
