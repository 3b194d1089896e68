"""The release matrix: every reproducer, off and on, on every release of its library."""
