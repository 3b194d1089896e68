from healthy_operators import gems, normal, torch


def results():
    attention, operands = gems.scaled_dot_product_attention, normal(3, 1, 2, 5, 128)
    hidden = normal(1, 2, 5, 5) > 0.5
    hidden[..., 0] = False
    yield "no mask", attention(*operands)
    yield "causal", attention(*operands, is_causal=True)
    for low in -torch.inf, torch.finfo().min:
        yield f"a mask of {low}", attention(*operands, torch.where(hidden, low, 0.0))
