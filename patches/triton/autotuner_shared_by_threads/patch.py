"""Threads that call one autotuned kernel fail with "'NoneType' object is not a mapping".

The autotuner keeps the arguments of a call, and its copies for `restore_value`, on the object that
all threads share. The first thread to finish clears them for the others, or a thread restores its
tensors from another's copies. Backward passes on several GPUs run in threads, as do DataParallel's
replicas.

The patch keeps both for each thread. A thread that has set none, such as a subclass's worker, sees
the latest as before. Threads that miss at the same time still each run the benchmarks.
"""

from __future__ import annotations

from _thread import get_ident
from types import ModuleType
from typing import Any

from autopatch import Patch

patch = Patch(
    kind="crash",
    affects=">=3.0",
    upstream="https://github.com/triton-lang/triton/issues/11494",
)


@patch.probe
def keeps_arguments_on_itself(autotuner: ModuleType) -> bool:
    return patch.finds(autotuner, "Autotuner.run", faulty="self.nargs = None", fixed="_local")


@patch.after("triton.runtime.autotuner")
def keep_calls_apart(autotuner: ModuleType) -> None:
    for name in ("nargs", "restore_copies"):
        patch.set(autotuner.Autotuner, name, _per_thread(name))


def _per_thread(name: str) -> property:
    # A plain dictionary, since a threading.local would stop the autotuner from being copied.
    table = f"_{name}_by_thread"

    def read(self: Any) -> Any:
        state = self.__dict__
        if name not in state:
            raise AttributeError(name)
        return state.get(table, {}).get(get_ident(), state[name])

    def write(self: Any, value: Any) -> None:
        state = self.__dict__
        state[name] = value
        if value is None:
            state.get(table, {}).pop(get_ident(), None)
        else:
            state.setdefault(table, {})[get_ident()] = value

    return property(read, write)
