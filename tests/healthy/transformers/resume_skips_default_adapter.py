import importlib.util

from reproduce_support import rows, trainer, unbroken_and_resumed, with_adapters


def results():
    if importlib.util.find_spec("peft"):
        _, resumed = unbroken_and_resumed(
            lambda folder, **options: trainer(with_adapters(), rows(3), folder, **options), 2
        )
        yield "one adapter", dict(resumed.model.state_dict())
