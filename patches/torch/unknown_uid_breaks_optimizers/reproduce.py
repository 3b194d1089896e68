"""torch cannot build an optimizer under a user id that has no passwd entry.

Right: a container started with an arbitrary user id can train and compile.
"""

import os
import subprocess
import sys
import tempfile

from autopatch.reproducer import run

JOB = """
import pwd

def no_entry(uid):
    raise KeyError(f"no passwd entry for {uid}")

pwd.getpwuid = no_entry
import torch

torch.optim.SGD([torch.nn.Parameter(torch.ones(2))], lr=0.1)
torch.compile(lambda x: x + 1, backend="eager")(torch.ones(2))
"""
USER_SETTINGS = ("LOGNAME", "USER", "LNAME", "USERNAME", "TORCHINDUCTOR_CACHE_DIR")


def find_fault():
    variables = {name: text for name, text in os.environ.items() if name not in USER_SETTINGS}
    with tempfile.TemporaryDirectory() as scratch:
        done = subprocess.run(
            [sys.executable, "-c", JOB],
            env=variables | {"TMPDIR": scratch},
            capture_output=True,
            text=True,
        )
    if done.returncode and "no passwd entry" in done.stderr:
        return "the job fails for want of a passwd entry"
    done.check_returncode()


if __name__ == "__main__":
    run(find_fault)
