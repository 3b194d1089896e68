"""How much slower a training step is under `autopatch impact`.

    python benchmarks/impact.py jax|torch

Run it where that library and autopatch are installed. A plain and a counted process take turns, a
batch of steps each, and the figure is the median ratio of their CPU times. Exits 1 above 2 %.
"""

from __future__ import annotations

import os
import statistics
import subprocess
import sys

BATCHES = 60
MOST = 1.02
STEPS = {
    "jax": """
import jax, jax.numpy as jnp
def loss(weights, x, labels):
    hidden = jax.nn.standardize(jax.nn.gelu(x @ weights[0]))
    return -(jax.nn.log_softmax(hidden @ weights[1]) * jax.nn.one_hot(labels, 256)).sum()
@jax.jit
def update(weights, x, labels):
    return [w - 1e-6 * g for w, g in zip(weights, jax.grad(loss)(weights, x, labels))]
weights = list(jax.random.normal(jax.random.key(0), (2, 256, 256)))
x, labels = jnp.ones((256, 256)), jnp.arange(256)
def step():
    jax.block_until_ready(update(weights, x, labels))
""",
    "torch": """
import torch
model = torch.nn.TransformerEncoderLayer(128, 4, 512, batch_first=True)
optimizer = torch.optim.AdamW(model.parameters())
schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimizer, 10_000)
x, labels = torch.randn(8, 32, 128), torch.arange(256) % 128
def step():
    torch.nn.functional.cross_entropy(model(x).flatten(0, 1), labels).backward()
    torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
    optimizer.step(), schedule.step(), optimizer.zero_grad()
""",
}
LOOP = """
import sys, time
step()
for _ in sys.stdin:
    start = time.process_time()
    for _ in range(10):
        step()
    print(time.process_time() - start, flush=True)
"""


def batch(process: subprocess.Popen[str]) -> float:
    assert process.stdin and process.stdout
    print(file=process.stdin, flush=True)
    return float(process.stdout.readline())


def main() -> int:
    if sys.argv[1:] not in (["jax"], ["torch"]):
        sys.exit(__doc__)
    job = [sys.executable, "-c", STEPS[sys.argv[1]] + LOOP]
    plain, counted = (
        subprocess.Popen(
            command,
            env=os.environ | {"OMP_NUM_THREADS": "1"},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )
        for command in (job, [sys.executable, "-m", "autopatch", "impact", "--", *job])
    )
    with plain, counted:
        ratios = [batch(counted) / batch(plain) for _ in range(BATCHES)]
    low, ratio, high = statistics.quantiles(ratios)
    print(f"under impact a step takes {ratio:.3f} times as long (quartiles {low:.3f}, {high:.3f})")
    return int(ratio > MOST)


if __name__ == "__main__":
    sys.exit(main())
