"""Saving a checkpoint to a file system that denies access returns as if it had worked.

Right: it raises the PermissionError.
"""

from autopatch.reproducer import run


def find_fault():
    import importlib

    import fsspec
    from package_names import FABRIC

    plugins = importlib.import_module(f"{FABRIC}.plugins")

    class Denying(fsspec.AbstractFileSystem):
        protocol = "denying"

        def _open(self, path, *args, **kwargs):
            raise PermissionError("Access Denied")

    fsspec.register_implementation("denying", Denying, clobber=True)
    try:
        plugins.TorchCheckpointIO().save_checkpoint({"epoch": 1}, "denying://bucket/last.ckpt")
    except PermissionError:
        return None
    return "nothing was written, and nothing was raised"


if __name__ == "__main__":
    run(find_fault)
