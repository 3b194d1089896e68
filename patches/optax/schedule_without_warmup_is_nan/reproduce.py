"""cosine_onecycle_schedule with `pct_start=0` is NaN.

Right: it starts at its peak, and is at half of that in the middle.
"""

from autopatch.reproducer import run


def find_fault():
    import numpy as np
    import optax

    schedule = optax.cosine_onecycle_schedule(10, 1.0, pct_start=0.0)
    rates = [float(schedule(step)) for step in (0, 5)]
    if not np.allclose(rates, [1, 0.5], atol=1e-4):
        return f"got {rates}, expected 1 and 0.5"


if __name__ == "__main__":
    run(find_fault)
