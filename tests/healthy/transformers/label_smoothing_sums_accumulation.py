from healthy_support import Network, run
from reproduce_support import rows


class TakesAnything(Network):
    def forward(self, row, **kwargs):
        return super().forward(row)


def results():
    data = [row | {"labels": row["row"] % 4} for row in rows(6)]
    options = {"label_smoothing_factor": 0.1, "per_device_train_batch_size": 3}
    yield "no accumulation", run(data, TakesAnything(), **options)
    yield "Trainer divides", run(data, gradient_accumulation_steps=2, **options)
