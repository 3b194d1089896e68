from healthy_support import Network, summary
from reproduce_support import rows, trainer, unbroken_and_resumed


def make_trainer(folder, **options):
    return trainer(Network(), rows(4), folder, num_train_epochs=2, learning_rate=0.1, **options)


def results():
    unbroken, resumed = unbroken_and_resumed(make_trainer, 2)
    yield "a run that saves", summary(unbroken)
    yield "resumed with the default sampler", dict(resumed.model.state_dict())
