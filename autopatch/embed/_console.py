import sys


def say(line: str) -> None:
    """Print a line that may hold a path, whatever stdout's encoding."""
    encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
    try:
        print(line.encode(encoding, "backslashreplace").decode(encoding))
    except OSError:
        return  # The object is written by now, so a full disk or a closed pipe is no failure.
