from healthy_support import Network
from reproduce_support import Stream, trainer, unbroken_and_resumed


def make_trainer(folder, **options):
    return trainer(Network(), Stream(4), folder, max_steps=6, learning_rate=0.1, **options)


def results():
    _, resumed = unbroken_and_resumed(make_trainer, 2)
    yield "resumed in the first pass", dict(resumed.model.state_dict())
