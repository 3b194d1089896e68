"""A shuffling StatefulDataLoader, resumed at an epoch's end, has an earlier epoch's order.

Right: it has the order of the unbroken run. It needs torchdata.
"""

from autopatch.reproducer import run


def find_fault():
    from reproduce_support import difference
    from torchdata.stateful_dataloader import StatefulDataLoader

    def data():
        return StatefulDataLoader(range(8), 2, shuffle=True)

    return difference(data, 8, at_epoch_end=True, max_epochs=3)


if __name__ == "__main__":
    run(find_fault)
