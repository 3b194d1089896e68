"""CompiledArtifact.save overwrites its file in place, under the feet of other readers.

Right: a server that has opened the file reads one whole artifact while another one saves.
"""

import os

from reproduce_support import DEVICE, empty_compile_cache

from autopatch.reproducer import run


@empty_compile_cache()
def find_fault():
    import torch
    import torch._inductor

    if not hasattr(torch._inductor, "standalone_compile"):
        return None  # There are no artifacts yet.

    def artifact(fn):
        x = torch.ones(4, 4, device=DEVICE)
        return torch._inductor.standalone_compile(
            torch.fx.symbolic_trace(fn), [x], dynamic_shapes="from_example_inputs"
        )

    path = os.path.join(os.environ["TORCHINDUCTOR_CACHE_DIR"], "artifact")
    artifact(lambda x: (x @ x,)).save(path=path, format="binary")
    with open(path, "rb") as file:
        whole = file.read()
    with open(path, "rb", buffering=0) as reader:
        start = reader.read(len(whole) // 2)
        artifact(lambda x: (x @ x @ x,)).save(path=path, format="binary")
        if start + reader.read() != whole:
            return "the reader got parts of two artifacts"


if __name__ == "__main__":
    run(find_fault)
