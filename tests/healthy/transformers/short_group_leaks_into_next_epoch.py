from healthy_support import run
from reproduce_support import Stream


def results():
    yield "a stream of whole groups", run(Stream(6), gradient_accumulation_steps=3, max_steps=5)
