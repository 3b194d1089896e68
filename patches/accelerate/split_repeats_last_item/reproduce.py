"""One item that is split between two ranks reaches both.

Right: without padding, the second rank gets nothing.
"""

from reproduce_support import accelerator, on_two_ranks

from autopatch.reproducer import run


def split(folder):
    with accelerator().split_between_processes(["prompt"]) as share:
        return share


def find_fault():
    shares = on_two_ranks(split)
    if shares != [["prompt"], []]:
        return f"the ranks got {shares}"


if __name__ == "__main__":
    run(find_fault)
