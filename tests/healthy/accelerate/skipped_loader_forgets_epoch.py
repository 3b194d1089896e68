from reproduce_support import accelerator, loader, rows


def results():
    job = accelerator(use_seedable_sampler=True)
    yield "first epoch", rows(job.skip_first_batches(loader(job, shuffle=True), 3))
