from reproduce_support import output, with_lora


def results():
    model = with_lora(lora_alpha=7, r=3)
    model.dense.set_scale("default", 0.3)
    yield "scaled", output(model)
    model.dense.unscale_layer()
    yield "reset", output(model)
    yield "rank-stabilized, never scaled", output(with_lora(use_rslora=True))
