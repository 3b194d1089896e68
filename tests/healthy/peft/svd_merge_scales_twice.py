from reproduce_support import combined, with_lora


def results():
    yield "a scaling of 1", combined(with_lora(), 0.7, "svd")
    yield "another method", combined(with_lora(lora_alpha=8), 0.7, "cat")
