from reproduce_support import numbers, stream


def results():
    yield "within the first table", numbers(stream(shards=1).skip(2).with_format("numpy"))
