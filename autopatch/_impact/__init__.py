"""`autopatch impact`: counting which bugs a run meets. Nothing here is loaded in any other run."""

import os

# The command sets these for its children: the folder for the counts, and whether to fix nothing.
IMPACT, OBSERVE = "AUTOPATCH_IMPACT", "AUTOPATCH_OBSERVE"
# Each patch has four counters. The guard of a watch is more exact than a wrap's, and overrules it.
CALL, GUARD, WATCHED_CALL, WATCHED_GUARD = range(4)
COUNTERS = 4


def is_observing() -> bool:
    return os.environ.get(OBSERVE) == "1"
