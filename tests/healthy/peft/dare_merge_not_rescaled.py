from reproduce_support import combined, with_lora


def results():
    yield "nothing is dropped", combined(with_lora(), 0.7, "dare_linear", density=1.0)
    yield "by magnitude", combined(with_lora(), 0.7, "magnitude_prune", density=0.5)
