from reproduce_support import accelerator, loader, on_two_ranks, rows


def gather(folder):
    job = accelerator()
    return [
        rows(map(job.gather_for_metrics, job.skip_first_batches(batches, 1)))
        for batches in (loader(job, 12), loader(job, 13, drop_last=True))
    ]


def results():
    yield "no step is filled up", on_two_ranks(gather)
