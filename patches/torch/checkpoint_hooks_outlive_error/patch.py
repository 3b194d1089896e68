"""After an error in a checkpointed forward, a retry inside the `except` block fails.

`checkpoint(use_reentrant=False)` leaves its generator suspended when the function raises, so its
saved-tensor hooks stay on while the traceback lives. The backward of a retry with a smaller batch,
the usual answer to running out of memory, then runs the failed batch again.

The patch closes the generator when the function raises.
"""

from __future__ import annotations

from typing import Any

from autopatch import Patch

patch = Patch(
    kind="crash",
    affects=">=2.4,<2.13",
    upstream="https://github.com/pytorch/pytorch/pull/184018",
)


class ClosedOnError:
    def __init__(self, generator: Any) -> None:
        self.generator = generator

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: type[BaseException] | None, *details: object) -> None:
        if kind is not None:
            self.generator.close()


patch.edit(
    "torch.utils.checkpoint",
    "ret = function(*args, **kwargs)",
    "with _ClosedOnError(gen): ret = function(*args, **kwargs)",
    fixed="gen.throw(",
    names={"_ClosedOnError": ClosedOnError},
)
