"""With the seeds of `seed_everything(workers=True)`, a worker's `torch.rand` repeats each epoch.

Right: the epochs differ.
"""

from autopatch.reproducer import run


def find_fault():
    import importlib

    import torch
    from package_names import FABRIC

    seeding = importlib.import_module(f"{FABRIC}.utilities.seed")
    loader = torch.utils.data.DataLoader(
        range(3),
        num_workers=1,
        worker_init_fn=seeding.pl_worker_init_function,
        collate_fn=lambda rows: torch.rand(()).item(),
    )
    first, second = list(loader), list(loader)
    if first == second:
        return f"both epochs drew {first}"


if __name__ == "__main__":
    run(find_fault)
