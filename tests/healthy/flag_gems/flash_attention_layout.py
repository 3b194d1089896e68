from healthy_operators import gems, normal, torch


def results():
    for keys in 5, 300:
        query = normal(1, 2, 3, 64, dtype=torch.float16).transpose(1, 2)
        key, value = normal(2, 1, keys, 2, 64, dtype=torch.float16)
        options = None, None, 3, keys, 0.0, False, False
        yield f"{keys} keys", gems.flash_attention_forward(query, key, value, *options)[:2]
