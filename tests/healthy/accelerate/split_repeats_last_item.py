from reproduce_support import accelerator, on_two_ranks


def split(folder):
    shares = []
    for items, pads in [("abc", False), ("abc", True), ("a", True)]:
        with accelerator().split_between_processes(list(items), apply_padding=pads) as share:
            shares.append(share)
    return shares


def results():
    yield "enough items, or padding", on_two_ranks(split)
