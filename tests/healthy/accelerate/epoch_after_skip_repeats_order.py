from reproduce_support import accelerator, loader, rows


def results():
    for dispatches in (False, True):
        job = accelerator(use_seedable_sampler=True, dispatch_batches=dispatches)
        batches = loader(job, shuffle=True)
        yield f"three epochs, dispatched: {dispatches}", [rows(batches) for _ in range(3)]
