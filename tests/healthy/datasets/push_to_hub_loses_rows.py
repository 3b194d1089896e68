from reproduce_support import uploaded


def results():
    for shards, processes in [(3, 2), (None, 3), (2, None)]:
        yield f"{shards} shards, {processes} processes", uploaded(shards, processes)
