from healthy_operators import called, normal, torch


def results():
    query, key, value = normal(3, 1, 32, 2, 16, dtype=torch.float16)
    operands = value, query, key, value, query, normal(1, 2, 32) + 5
    yield from called(
        "flash_attention_backward", *operands, None, None, 32, 32, 0.0, True, None, None
    )
    yield from called("relu", query)  # The published releases lack the first.
