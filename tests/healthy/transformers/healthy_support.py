"""A training run whose every bit depends on the order, the rates and the random state."""

import tempfile

import torch
from reproduce_support import trainer
from transformers import PretrainedConfig


class Network(torch.nn.Module):
    config = PretrainedConfig()

    def __init__(self):
        super().__init__()
        torch.manual_seed(0)
        self.table = torch.nn.Embedding(1000, 4)
        self.dropout = torch.nn.Dropout(0.25)

    def forward(self, row, labels=None):
        logits = self.dropout(self.table(row))
        return {"loss": logits.square().mean(), "logits": logits}


def summary(finished):
    """The weights, and what was logged apart from times."""
    history = finished.state.log_history
    logs = [{key: value for key, value in log.items() if "loss" in key} for log in history]
    return [dict(finished.model.state_dict()), logs]


def run(data, model=None, **options):
    options = {"learning_rate": 0.1, "lr_scheduler_type": "linear", "logging_steps": 1} | options
    with tempfile.TemporaryDirectory() as folder:
        finished = trainer(model or Network(), data, folder, **options)
        finished.train()
    return summary(finished)
