"""Signs that a command's answer is about another process than the one its user has in mind."""

from __future__ import annotations

import os
import re
import sys
import time
from collections.abc import Iterator
from pathlib import Path

import autopatch

from .._base import disk
from .._catalogue import entries
from .._select.settings import TEAM_FILE, Settings

_KERNELS = (b"ipykernel", b"colab_kernel_launcher")


def other_environment() -> str | None:
    """As after an install with `uv tool` or pipx."""
    activated = os.environ.get("VIRTUAL_ENV") or os.environ.get("CONDA_PREFIX")
    if not activated or disk.identity(activated) == disk.identity(sys.prefix):
        return None
    return (
        f"the activated environment is {activated}, but this autopatch is in {sys.prefix}, and sees"
        " and patches only that. Install autopatch in each environment that you want patched."
    )


def stale_kernel() -> str | None:
    """`!autopatch status` is a new process, and the notebook's kernel is not."""
    advice = (
        "Restart it, or run `import autopatch; autopatch.status()` in a cell to see its own state."
    )
    for command, started in _ancestors():
        if any(kernel in command for kernel in _KERNELS):
            pth = Path(autopatch.__path__[0]).with_name("autopatch.pth")
            if pth.exists() and started < pth.stat().st_ctime:
                return (
                    "this Jupyter kernel started before autopatch was installed, and is"
                    f" not patched. {advice}"
                )
            break
    else:
        if "JPY_PARENT_PID" not in os.environ:
            return None
    return (
        f"this is not the state of the Jupyter kernel, which keeps what it has imported. {advice}"
    )


def _ancestors() -> Iterator[tuple[bytes, float]]:
    """The command line and starting time of each, where /proc tells."""
    process = os.getppid()
    while process:
        try:
            fields = Path(f"/proc/{process}/stat").read_bytes().rpartition(b")")[2].split()
            command = Path(f"/proc/{process}/cmdline").read_bytes()
            booted = time.time() - float(Path("/proc/uptime").read_bytes().split()[0])
        except OSError:
            return
        yield command, booted + int(fields[19]) / os.sysconf("SC_CLK_TCK")
        process = int(fields[1])


def idle_files(settings: Settings) -> list[str]:
    """Files in the working directory that look as if they steered autopatch, and do not."""
    notes = []
    if os.path.isfile("autopatch.lock") and disk.identity("autopatch.lock") != disk.identity(
        settings.lock or ""
    ):
        notes.append(
            f"./autopatch.lock is not in force. Set AUTOPATCH_LOCK, or `lock` in {TEAM_FILE}."
        )
    if disk.is_file("pyproject.toml") and os.access("pyproject.toml", os.R_OK):
        table = re.search(rb"(?m)^\s*\[\s*tool\s*\.\s*autopatch\b", disk.read("pyproject.toml"))
        notes += [
            "[tool.autopatch] in ./pyproject.toml is not read. Settings go in a catalogue's"
            f" {TEAM_FILE}."
        ] * bool(table)
    in_force = {disk.identity(source) for source in entries.sources()}
    copies = {Path(source).name for source in entries.sources()}
    for marker in (*Path().glob(TEAM_FILE), *Path().glob(f"*/{TEAM_FILE}")):
        is_copied = any(name.endswith(marker.resolve().parent.name) for name in copies)
        if disk.identity(str(marker.parent)) not in in_force and not is_copied:
            notes.append(
                f"{marker} and the patches beside it are not in force. Install that folder."
            )
    return notes
