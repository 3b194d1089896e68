from healthy_support import Network, run
from reproduce_support import rows


class Counts(Network):
    def forward(self, row, labels=None, **kwargs):
        return {"loss": super().forward(row)["loss"] / kwargs.get("num_items_in_batch", 1)}


def results():
    labelled = [row | {"labels": 1} for row in rows(4)]
    yield "labels", run(labelled, Counts(), gradient_accumulation_steps=2)
    yield "no accumulation", run(rows(4), Counts())
