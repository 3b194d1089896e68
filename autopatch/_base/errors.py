"""The error with which a command refuses. It is apart from the parser, which is slow to load."""


class UsageError(Exception):
    """Bad usage or unusable input. Its message is printed as one line, with exit status 2."""
