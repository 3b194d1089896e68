"""Collating the same multiple-choice samples again raises a KeyError.

Right: it gives the same batch.
"""

from reproduce_support import tokenizer

from autopatch.reproducer import run


def find_fault():
    from transformers import DataCollatorForMultipleChoice

    collate = DataCollatorForMultipleChoice(tokenizer())
    samples = [{"input_ids": [[2, 3], [4]], "label": 1}]
    collate(samples)
    try:
        labels = collate(samples)["labels"].tolist()
    except KeyError as error:
        return f"the second epoch raised {error!r}"
    if labels != [1]:
        return f"the second epoch has the labels {labels}"


if __name__ == "__main__":
    run(find_fault)
