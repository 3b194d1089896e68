"""`libentry` passes constexpr arguments to a cached kernel only for the triton releases it
lists, although every release since 3.3 keeps a place for them.

Wrong: with a newer triton the first call of an operator works, and the second launches with
too few arguments: a TypeError, or a read past their end that can kill the process.
Right: every call gives the same result.
"""

import reproduce_support as support

from autopatch.reproducer import run

if __name__ == "__main__":
    run(support.check_repeated_calls)
