from healthy_operators import gems, normal, torch


def results():
    for dtype in torch.float32, torch.float16:
        x, weight = normal(4, 6, dtype=dtype), normal(6, dtype=dtype)
        yield f"layer_norm {dtype}", gems.layer_norm(x, [6], weight, weight)[0]
        running = weight.clone(), weight.abs()
        yield (
            f"batch_norm {dtype}",
            (gems.batch_norm(x, weight, weight, *running, True)[0], running),
        )
    x, weight = normal(4, 6), normal(6)
    y, mean, scale = gems.layer_norm(x, [6], weight, weight)
    yield "backward", gems.layer_norm_backward(y, x, [6], mean, scale, weight, weight, [True] * 3)
