"""A model with a second adapter is resumed with its first one untrained.

Right: the resumed run ends with the weights of the unbroken run.
"""

from reproduce_support import rows, trainer, unbroken_and_resumed, with_adapters

from autopatch.reproducer import run


def make_trainer(folder, **options):
    return trainer(with_adapters("reference"), rows(3), folder, **options)


def find_fault():
    expected, got = (
        each.model.table.lora_embedding_A["default"].sum().item()
        for each in unbroken_and_resumed(make_trainer, 2)
    )
    if got != expected:
        return f"the adapter's weights sum to {got:.3g}, expected {expected:.3g}"


if __name__ == "__main__":
    run(find_fault)
