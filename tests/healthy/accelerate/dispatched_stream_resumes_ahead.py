from reproduce_support import accelerator, loader, rows


def results():
    job = accelerator(use_stateful_dataloader=True, dispatch_batches=True)
    first, second = loader(job), loader(job)
    next(iter(first))
    second.load_state_dict(first.state_dict())
    yield "one rank", rows(second)
