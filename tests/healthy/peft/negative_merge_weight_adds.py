from reproduce_support import combined, with_lora


def results():
    yield "linear", combined(with_lora(), 0.7, "linear")
    yield "ties", combined(with_lora(), 0.7, "ties", density=0.5)
