"""On two ranks, a loader with skipped batches gathers the samples that fill its last step.

Right: each remaining sample is gathered once.
"""

from reproduce_support import accelerator, loader, on_two_ranks, rows

from autopatch.reproducer import run


def gather(folder):
    job = accelerator()
    return rows(map(job.gather_for_metrics, job.skip_first_batches(loader(job, 9), 1)))


def find_fault():
    got = on_two_ranks(gather)[0]
    if got != [4, 5, 6, 7, 8]:
        return f"gathered {got} from rows 4 to 8"


if __name__ == "__main__":
    run(find_fault)
