from healthy_operators import called, normal


def results():
    x, weight = normal(3, 2, 4), normal(2)
    operands = x, x.flip(0), weight, None, None, weight, weight.abs()
    # Only the gradient of the bias was ever right.
    for label, gradients in called("cudnn_batch_norm_backward", *operands):
        yield label, gradients[2]
    yield from called("batch_norm", x, weight, weight, weight.clone(), weight.abs(), True)
