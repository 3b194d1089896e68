import importlib
import tempfile

import fsspec
import torch
from fsspec.implementations.memory import MemoryFileSystem
from package_names import FABRIC


class WithoutModes(MemoryFileSystem):
    """Writes the file, and then fails as a mount does on which `chmod` is denied."""

    protocol = "modeless"

    @property
    def transaction(self):
        return self

    def __enter__(self):
        pass

    def __exit__(self, *error):
        raise PermissionError("chmod")


def results():
    plugin = importlib.import_module(f"{FABRIC}.plugins").TorchCheckpointIO()
    fsspec.register_implementation("modeless", WithoutModes, clobber=True)
    with tempfile.TemporaryDirectory() as folder:
        for label, path in [("a file", f"{folder}/a.ckpt"), ("no chmod", "modeless://a.ckpt")]:
            plugin.save_checkpoint({"weight": torch.ones(2)}, path)
            yield label, plugin.load_checkpoint(path)
