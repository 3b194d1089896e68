from healthy_operators import gems, normal, torch


def results():
    query, key, value = normal(3, 1, 5, 2, 32, dtype=torch.float16)
    options = None, None, 5, 5, 0.0, True, False
    yield "no dropout", gems.flash_attention_forward(query, key, value, *options)[:2]
