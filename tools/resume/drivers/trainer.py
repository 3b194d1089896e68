"""transformers' Trainer, resumed with `resume_from_checkpoint`."""

from __future__ import annotations

import contextlib
from typing import Any

import torch._dynamo  # noqa: F401 (each fork's optimizer would import it)
import transformers
from transformers import Trainer, TrainerCallback, TrainingArguments

from .. import workload
from ..plan import BATCH_SIZE, EPOCHS, Leg
from ._hugging_face import shuffled_stream

DISTRIBUTIONS = ("transformers", "accelerate", "datasets", "torch")
DATA = ("map", "map, grouped by length", "stream")

transformers.logging.set_verbosity_error()


class Stopped(Exception):
    pass


class SaveAndStop(TrainerCallback):
    def __init__(self, update: int | None) -> None:
        self.update = update

    def on_step_end(self, args: Any, state: Any, control: Any, **others: Any) -> None:
        control.should_save = state.global_step == self.update

    def on_save(self, args: Any, state: Any, control: Any, **others: Any) -> None:
        raise Stopped


def _data_and_options(leg: Leg) -> tuple[Any, dict[str, Any]]:
    if leg.setup.data == "stream":
        return shuffled_stream(), {"max_steps": leg.setup.updates}
    if leg.setup.data == "map":
        return workload.rows(), {}
    rows = [row | {"input_ids": [0] * (1 + row["row"] % 3)} for row in workload.rows()]
    if "group_by_length" in TrainingArguments.__dataclass_fields__:
        return rows, {"group_by_length": True}
    return rows, {"train_sampling_strategy": "group_by_length"}


def train(leg: Leg) -> None:
    data, options = _data_and_options(leg)
    arguments = TrainingArguments(
        str(leg.folder),
        use_cpu=True,
        num_train_epochs=EPOCHS,
        per_device_train_batch_size=BATCH_SIZE,
        gradient_accumulation_steps=leg.setup.accumulation,
        dataloader_num_workers=leg.setup.workers,
        ddp_find_unused_parameters=False,
        save_strategy="no",
        report_to=[],
        disable_tqdm=True,
        **options,
    )
    transformers.set_seed(0)
    model = workload.Model()
    trainer = Trainer(
        model,
        arguments,
        train_dataset=data,
        optimizers=(workload.optimizer(model), None),
        callbacks=[SaveAndStop(leg.stop_after)],
    )
    with contextlib.suppress(Stopped):
        trainer.train(resume_from_checkpoint=leg.resumes)
