"""The counters that `autopatch impact` keeps for each patch."""

# The guard of a watch is more exact than that of a wrap, and overrules it.
CALL, GUARD, WATCHED_CALL, WATCHED_GUARD = range(4)
COUNTERS = 4
