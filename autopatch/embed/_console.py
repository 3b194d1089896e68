import sys


def say(line: str) -> None:
    """Print a line that may hold a path, whatever stdout's encoding."""
    encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
    print(line.encode(encoding, "backslashreplace").decode(encoding))
