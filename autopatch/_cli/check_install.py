"""The command that installs autopatch from where this copy came. It is on no package index."""

from __future__ import annotations

import json
import os
import shlex
import subprocess
from importlib import metadata
from urllib.parse import urlsplit
from urllib.request import url2pathname

UNKNOWN_SOURCE = "<autopatch's wheel, checkout or git URL>"


def install_command(python: str | None = None) -> str:
    try:
        own = metadata.distribution("autopatch")
        origin, installer = own.read_text("direct_url.json"), own.read_text("INSTALLER")
    except metadata.PackageNotFoundError:
        origin = installer = None
    source = _source(origin or "{}")
    argument = shlex.quote(source) if source else UNKNOWN_SOURCE
    if (installer or "").strip() == "uv":
        return f"uv pip install {f'--python {shlex.quote(python)} ' if python else ''}{argument}"
    return f"{f'{shlex.quote(python)} -m ' if python else ''}pip install {argument}"


def _source(direct_url: str) -> str | None:
    try:
        origin = json.loads(direct_url)
        url = urlsplit(origin["url"])
    except (ValueError, KeyError):
        return None
    if url.scheme == "file" and os.environ.get("PRE_COMMIT"):
        # pre-commit installed this from a clone in its cache.
        clone = url2pathname(url.path)
        remote, commit = (
            _git(clone, "remote", "get-url", "origin"),
            _git(clone, "rev-parse", "HEAD"),
        )
        if remote and commit:
            url = urlsplit(_as_url(remote))
            origin = {"vcs_info": {"vcs": "git", "commit_id": commit}}
    # This goes into CI logs. The user of `ssh://git@host` is no secret, and is needed.
    if url.scheme.startswith("http"):
        url = url._replace(netloc=url.netloc.rpartition("@")[2], query="")
    subdirectory = f"#subdirectory={origin['subdirectory']}" if "subdirectory" in origin else ""
    if vcs := origin.get("vcs_info"):
        revision = vcs.get("requested_revision") or vcs["commit_id"]
        return f"{vcs['vcs']}+{url.geturl()}@{revision}{subdirectory}"
    if url.scheme != "file":
        return f"{url.geturl()}{subdirectory}"
    path = url2pathname(url.path)
    return path if os.path.exists(path) else None


def _git(clone: str, *arguments: str) -> str:
    try:
        command = ["git", f"--git-dir={clone}/.git", *arguments]
        return subprocess.run(command, capture_output=True, text=True).stdout.strip()
    except OSError:
        return ""


def _as_url(remote: str) -> str:
    if "://" in remote:
        return remote
    return f"file://{remote}" if os.path.isabs(remote) else f"ssh://{remote.replace(':', '/', 1)}"
