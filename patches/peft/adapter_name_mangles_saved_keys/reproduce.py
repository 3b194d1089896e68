"""An adapter named "de" on a layer named "dense" is lost when it is saved and loaded.

Right: the loaded model gives the same output.
"""

from reproduce_support import output, reloaded, with_lora

from autopatch.reproducer import run


def find_fault():
    model = with_lora("de")
    model.dense.lora_B["de"].weight.data += 1
    if (error := (output(reloaded(model, "de")) - output(model)).abs().max()) > 1e-6:
        return f"the loaded model's output is off by {error:.3g}"


if __name__ == "__main__":
    run(find_fault)
