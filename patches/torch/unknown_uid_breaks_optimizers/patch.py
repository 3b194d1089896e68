"""Under a user id with no passwd entry, building an optimizer or compiling raises `KeyError`.

Inductor names its default cache folder after `getpass.getuser()`, and asks for that name on import.
`docker run --user` and OpenShift give such ids.

Where there is no name, the patch uses `uid_<number>`.
"""

from __future__ import annotations

import os

from autopatch import Patch

patch = Patch(
    kind="crash",
    affects=">=2.6,<2.13",
    upstream="https://github.com/pytorch/pytorch/issues/140765",
)


def user_name() -> str:
    import getpass

    try:
        return getpass.getuser()
    except (KeyError, OSError):
        return f"uid_{os.getuid()}"


patch.edit(
    "torch._inductor.runtime.cache_dir_utils",
    "getpass.getuser()",
    "_user_name()",
    fixed="uid_",
    names={"_user_name": user_name},
)
