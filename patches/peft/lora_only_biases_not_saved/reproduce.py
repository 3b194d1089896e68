"""An adapter with bias="lora_only" loses its trained bias when it is saved.

Right: the loaded model gives the same output.
"""

from reproduce_support import output, reloaded, with_lora

from autopatch.reproducer import run


def find_fault():
    model = with_lora(bias="lora_only")
    assert model.dense.bias.requires_grad
    model.dense.bias.data += 1
    if (error := (output(reloaded(model)) - output(model)).abs().max()) > 1e-6:
        return f"the loaded model's output is off by {error:.3g}"


if __name__ == "__main__":
    run(find_fault)
