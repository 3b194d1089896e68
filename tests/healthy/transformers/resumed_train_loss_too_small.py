from healthy_support import run
from reproduce_support import rows


def results():
    yield "not resumed", run(rows(5))
