"""What the reproducers of transformers share."""

import os
import tempfile
from collections.abc import Iterator
from typing import Any

import torch


class Slope(torch.nn.Module):
    """The loss of every batch is the weight, so plain SGD at rate 1 takes 1 off in each update."""

    def __init__(self) -> None:
        super().__init__()
        self.weight = torch.nn.Parameter(torch.zeros(()))
        self.seen: list[int] = []

    def forward(self, row: Any, labels: Any = None) -> dict[str, Any]:
        self.seen += row.tolist()
        return {"loss": self.weight * 1}


class Stream(torch.utils.data.IterableDataset):
    """Has no length. Its rows tell the epoch: 0, 1, 2 and so on, then 100, 101, 102."""

    def __init__(self, size: int) -> None:
        self.size, self.epoch = size, 0

    def set_epoch(self, epoch: int) -> None:
        self.epoch = epoch

    def __iter__(self) -> Iterator[dict[str, int]]:
        return ({"row": 100 * self.epoch + number} for number in range(self.size))


def rows(size: int) -> list[dict[str, int]]:
    return [{"row": number} for number in range(size)]


def trainer(model: Any, data: Any, folder: str, **options: Any) -> Any:
    from transformers import Trainer, TrainingArguments

    defaults = {
        "use_cpu": True,
        "num_train_epochs": 1,
        "per_device_train_batch_size": 1,
        "optim": "sgd",
        "learning_rate": 1.0,
        "lr_scheduler_type": "constant",
        "max_grad_norm": 0.0,
        "save_strategy": "steps" if "save_steps" in options else "no",
        "remove_unused_columns": False,
        "report_to": [],
        "disable_tqdm": True,
    }
    arguments = TrainingArguments(folder, **defaults | options)
    return Trainer(model, arguments, train_dataset=data, eval_dataset=data)


def trained(model: Any, data: Any, **options: Any) -> Any:
    with tempfile.TemporaryDirectory() as folder:
        trainer(model, data, folder, **options).train()
    return model


def unbroken_and_resumed(make_trainer: Any, step: int) -> tuple[Any, Any]:
    """Two finished trainers. The second went on from the first's checkpoint of that step."""
    with tempfile.TemporaryDirectory() as folder:
        unbroken = make_trainer(folder, save_steps=step)
        unbroken.train()
        resumed = make_trainer(folder, save_steps=step)
        resumed.train(os.path.join(folder, f"checkpoint-{step}"))
    return unbroken, resumed


def tokenizer(words: int = 50) -> Any:
    from tokenizers import Tokenizer, models, pre_tokenizers
    from transformers import PreTrainedTokenizerFast

    core = Tokenizer(models.WordLevel({f"w{i}": i for i in range(words)}, unk_token="w0"))
    core.pre_tokenizer = pre_tokenizers.Whitespace()
    return PreTrainedTokenizerFast(tokenizer_object=core, pad_token="w0", mask_token="w1")


class Table(torch.nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.table = torch.nn.Embedding(8, 2)

    def forward(self, row: Any) -> dict[str, Any]:
        return {"loss": self.table(row).sum()}


def with_adapters(*others: str) -> Any:
    """A model with the LoRA adapter "default", which trains, and with others."""
    from peft import LoraConfig, get_peft_model

    torch.manual_seed(0)
    model = get_peft_model(Table(), LoraConfig(target_modules=["table"]))
    for name in others:
        model.add_adapter(name, LoraConfig(target_modules=["table"]))
    return model
