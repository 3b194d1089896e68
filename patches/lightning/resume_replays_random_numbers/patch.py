"""A seeded run silently draws the random numbers of its first epochs again after each resume.

A checkpoint has no random state. So `shuffle=True` repeats the order of epoch 0, and augmentations,
noise and dropout repeat too. A job that is stopped after every epoch sees one order only. The
resume oracle found it.

The patch adds the states of torch's, NumPy's and Python's generators to the checkpoint: 20 kB of
text. It restores a generator only if that would otherwise replay: if the loaders are set up in the
very state of the saved run, and nothing uses it from then until training starts. So a program that
has no seed, takes a new one, or restores the state itself is left alone. So is a rank whose seed is
not the first rank's.
"""

from __future__ import annotations

import base64
import hashlib
import json
import random
import sys
import weakref
from types import ModuleType
from typing import Any

from autopatch import Patch

from ..package_names import PYTORCH

patch = Patch(kind="wrong-result", affects=">=2.5.2")

KEY = "autopatch_random_states"

# By fit loop: a digest of each generator before the loaders were set up, the states after that,
# what the loaded checkpoint has, and the generators that have just been restored.
AT_ENTRY: weakref.WeakKeyDictionary[Any, dict[str, str]] = weakref.WeakKeyDictionary()
AFTER_SETUP: weakref.WeakKeyDictionary[Any, dict[str, str]] = weakref.WeakKeyDictionary()
LOADED: weakref.WeakKeyDictionary[Any, dict[str, list[str]]] = weakref.WeakKeyDictionary()
RESTORED: weakref.WeakKeyDictionary[Any, list[str]] = weakref.WeakKeyDictionary()


@patch.probe
def saves_no_random_state(module: ModuleType) -> bool:
    connector = f"{PYTORCH}.trainer.connectors.checkpoint_connector"
    return "rng" not in patch.source(connector) + patch.source(f"{PYTORCH}.loops.fit_loop")


def current_states(loop: Any) -> dict[str, str]:
    """As text, which every way to store a checkpoint takes, and `weights_only` too."""
    import torch

    tensors = {"torch": torch.get_rng_state()}
    if (device := loop.trainer.strategy.root_device).type == "cuda":
        tensors["cuda"] = torch.cuda.get_rng_state(device)
    states = {name: base64.b64encode(bytes(t.tolist())).decode() for name, t in tensors.items()}
    states["python"] = json.dumps(random.getstate())
    if numpy_random := sys.modules.get("numpy.random"):
        state = numpy_random.get_state(legacy=False)
        states["numpy"] = json.dumps(state, default=lambda array: array.tolist())
    return states


def restore(loop: Any, name: str, text: str) -> None:
    import torch

    if name == "python":
        version, words, gauss = json.loads(text)
        random.setstate((version, tuple(words), gauss))
    elif name == "numpy":
        sys.modules["numpy.random"].set_state(json.loads(text))
    else:
        state = torch.tensor(list(base64.b64decode(text)), dtype=torch.uint8, device="cpu")
        if name == "cuda":
            torch.cuda.set_rng_state(state, loop.trainer.strategy.root_device)
        else:
            torch.set_rng_state(state)


def replaying(loop: Any) -> dict[str, str]:
    """The saved states of the generators that would replay."""
    at_entry, loaded = AT_ENTRY.get(loop, {}), LOADED.get(loop, {})
    return {name: state for name, (digest, state) in loaded.items() if at_entry.get(name) == digest}


@patch.after(f"{PYTORCH}.trainer.connectors.checkpoint_connector")
def save_and_load(module: ModuleType) -> None:
    @patch.wrap(module._CheckpointConnector, "dump_checkpoint")
    def save(original: Any, connector: Any, *args: Any, **kwargs: Any) -> Any:
        checkpoint, loop = original(connector, *args, **kwargs), connector.trainer.fit_loop
        if "optimizer_states" in checkpoint and (at_entry := AT_ENTRY.get(loop)):
            now = current_states(loop)
            checkpoint[KEY] = json.dumps({name: [at_entry[name], now[name]] for name in at_entry})
        return checkpoint

    @patch.wrap(module._CheckpointConnector, "restore_loops")
    def load(original: Any, connector: Any) -> None:
        original(connector)
        text = connector._loaded_checkpoint.get(KEY) if connector.trainer.state.fn == "fit" else ""
        LOADED[connector.trainer.fit_loop] = json.loads(text or "{}")


@patch.after(f"{PYTORCH}.loops.fit_loop")
def restore_when_training_starts(module: ModuleType) -> None:
    @patch.wrap(module._FitLoop, "setup_data", when=lambda loop: loop._combined_loader is None)
    def setup_data(original: Any, loop: Any) -> None:
        AT_ENTRY[loop] = {
            name: hashlib.sha256(text.encode()).hexdigest()
            for name, text in current_states(loop).items()
        }
        original(loop)
        AFTER_SETUP[loop] = current_states(loop)

    # The loaders exist by now, so a `random_split` has drawn what it drew in the saved run.
    @patch.wrap(module._FitLoop, "on_run_start", when=replaying)
    def start_training(original: Any, loop: Any) -> None:
        saved, before = replaying(loop), AFTER_SETUP[loop]
        del LOADED[loop]
        original(loop)
        after = current_states(loop)
        # A generator that a hook has touched since then may be the program's to restore.
        RESTORED[loop] = [name for name in saved if before[name] == after[name]]
        for name in RESTORED[loop]:
            restore(loop, name, saved[name])

    def follows_a_restore(inner: Any, fetcher: Any) -> bool:
        return inner.trainer.fit_loop in RESTORED

    # Within an epoch, the saved run had made its iterator already, which draws a seed.
    @patch.wrap(module._TrainingEpochLoop, "on_run_start", when=follows_a_restore)
    def start_epoch(original: Any, inner: Any, fetcher: Any) -> None:
        loop = inner.trainer.fit_loop
        names, before = RESTORED.pop(loop), current_states(loop)
        original(inner, fetcher)
        if inner.batch_progress.current.ready:
            for name in names:
                restore(loop, name, before[name])

    patch.watch(module._FitLoop, "on_run_start", when=replaying)
