from healthy_support import run
from reproduce_support import rows


def results():
    data = [row | {"labels": 0} for row in rows(3)]
    options = {"eval_strategy": "steps", "eval_steps": 1, "greater_is_better": True}
    yield "saved by steps", run(data, save_steps=1, load_best_model_at_end=True, **options)
