from reproduce_support import stream, with_workers


def results():
    yield "take, a shard for each worker", with_workers(stream().take(5), 2)
    yield "skip, a shard for each worker", with_workers(stream().skip(5), 2)
