"""A setting of torch._dynamo.config made at start-up does not hold in a worker thread.

Right: a raised recompile_limit holds wherever the compiled function is called, as in torch 2.9.1.
"""

import os

from autopatch.reproducer import run

os.environ["CUDA_VISIBLE_DEVICES"] = ""


def find_fault():
    from concurrent.futures import ThreadPoolExecutor

    import torch
    import torch._dynamo

    torch._dynamo.config.recompile_limit = 32

    @torch.compile(backend="eager", fullgraph=True, dynamic=False)
    def score(tokens):
        return tokens.cumsum(0)

    def serve():
        for length in range(2, 14):
            score(torch.ones(length))

    with ThreadPoolExecutor(1) as pool:
        try:
            pool.submit(serve).result()
        except torch._dynamo.exc.FailOnRecompileLimitHit:
            limit = pool.submit(lambda: torch._dynamo.config.recompile_limit).result()
            return f"12 shapes hit the recompile limit: the worker sees {limit}, not 32"


if __name__ == "__main__":
    run(find_fault)
