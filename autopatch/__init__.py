"""PYTEST_DONT_REWRITE"""


def _start() -> None:
    pass
