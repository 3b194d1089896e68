"""The search for the smallest change from another release that makes a command pass."""
