from reproduce_support import combined, with_lora


def results():
    for method in ("cat", "linear"):
        yield method, combined(with_lora(lora_alpha=8), 0.7, method)
