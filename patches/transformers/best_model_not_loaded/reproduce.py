"""With save_strategy="best", the model at the end is the last and not the best.

Right: it has the weight of the first step, at which the metric was largest.
"""

from reproduce_support import Slope, rows, trained

from autopatch.reproducer import run


def find_fault():
    model = trained(
        Slope(),
        [row | {"labels": 0} for row in rows(2)],
        eval_strategy="steps",
        eval_steps=1,
        save_strategy="best",
        metric_for_best_model="loss",
        greater_is_better=True,
        load_best_model_at_end=True,
    )
    if model.weight.item() != -1:
        return f"the model is that of step {-model.weight.item():.0f}, and the best was step 1"


if __name__ == "__main__":
    run(find_fault)
