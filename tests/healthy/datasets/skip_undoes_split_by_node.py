from reproduce_support import numbers, on_each_node, stream


def results():
    yield "skipped first", [numbers(half) for half in on_each_node(stream().skip(2))]
    yield "one node", [numbers(whole.skip(2)) for whole in on_each_node(stream(), 1)]
