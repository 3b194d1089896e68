"""A scale of 1 halves an adapter of rank 4 with use_rslora.

Right: it changes nothing, and neither does a reset.
"""

from reproduce_support import output, with_lora

from autopatch.reproducer import run


def find_fault():
    model = with_lora(use_rslora=True, target_modules=["embed", "dense"])
    expected = output(model)
    model.dense.set_scale("default", 1.0)
    model.embed.unscale_layer()
    if not output(model).equal(expected):
        return f"the output moved by {(output(model) - expected).abs().max():.3g}"


if __name__ == "__main__":
    run(find_fault)
