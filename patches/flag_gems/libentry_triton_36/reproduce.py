"""`libentry` in FlagGems 4.2 passes constexpr arguments to a cached kernel only up to triton 3.5.

Wrong: with triton 3.6 the first call of an operator works, and the second raises TypeError.
Right: every call gives the same result.
"""

import reproduce_support as support

from autopatch.reproducer import run

if __name__ == "__main__":
    run(support.check_repeated_calls)
