"""Loads FlagGems on the CPU, for `tools.matrix.forked` to run each reproducer in a fork."""

import cpu_shim  # noqa: F401 (a process that has used the GPU can't fork)
import reproduce_support

reproduce_support.load()
