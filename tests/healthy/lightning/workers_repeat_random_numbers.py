import importlib
import random

import numpy as np
import torch
from package_names import FABRIC


def results():
    torch.manual_seed(0)
    loader = torch.utils.data.DataLoader(
        range(3),
        num_workers=1,
        worker_init_fn=importlib.import_module(f"{FABRIC}.utilities.seed").pl_worker_init_function,
        collate_fn=lambda rows: [np.random.rand(), random.random()],
    )
    yield "NumPy's and Python's numbers", list(loader)
