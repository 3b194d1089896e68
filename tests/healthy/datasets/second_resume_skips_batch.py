from reproduce_support import resumed, stream


def batched():
    return stream(24, shards=3).with_format("numpy").map(dict, batched=True, batch_size=4)


def results():
    yield "batches end with the chunks", resumed(batched, 9, 4)
