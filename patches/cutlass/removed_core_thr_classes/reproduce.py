"""Look up `cute.core.ThrMma` and `cute.core.ThrCopy`.

Wrong: they are gone.
Right: they lead to `cute.ThrMma` and `cute.ThrCopy`.
"""

import reproduce_harness as harness

from autopatch.reproducer import run

_, cute = harness.import_cutlass()


def check():
    for name in ("ThrMma", "ThrCopy"):
        current, old = getattr(cute, name), getattr(cute.core, name, None)
        if not (isinstance(old, type) and issubclass(old, current)):
            return f"got {old} for cute.core.{name}, expected cute.{name}"
    return None


if __name__ == "__main__":
    run(check)
