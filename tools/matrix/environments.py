"""The environments that `releases/<library>.toml` describes, each a venv made by uv."""

from __future__ import annotations

import os
import shutil
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

HERE = Path(__file__).parent
ROOT = HERE.parent.parent
VENVS = Path(os.environ.get("AUTOPATCH_MATRIX_DIR") or Path.home() / ".cache/autopatch-matrix")


class InstallError(Exception):
    pass


@dataclass(frozen=True)
class Environment:
    library: str
    name: str
    python: str
    install: list[str]
    # Python code that must run before the library can be imported without a GPU.
    prelude: str = ""
    # A variant is a release beside unusual neighbours, or a git tree.
    is_variant: bool = False
    only_patches: list[str] = field(default_factory=list)
    tree_source: str | None = None

    @property
    def venv(self) -> Path:
        return VENVS / f"{self.library}-{self.name}"

    def prepare(self) -> Path:
        """The venv's interpreter, with the release and this checkout installed."""
        python = self.venv / "bin/python"
        marker = self.venv / "requirements.txt"
        wanted = "\n".join(self.install)
        if not python.exists():
            _uv("venv", "--clear", "--no-project", "--python", self.python, str(self.venv))
        if not any(self.venv.glob("lib/*/site-packages/autopatch.pth")):
            _uv("pip", "install", "--python", str(python), "--editable", str(ROOT))
        if not marker.exists() or marker.read_text() != wanted:
            _uv("pip", "install", "--python", str(python), *self.install)
            marker.write_text(wanted)
        return python


def libraries() -> list[str]:
    return sorted(path.stem for path in (HERE / "releases").glob("*.toml"))


def read_toml(path: Path) -> dict[str, object]:
    return tomllib.loads(path.read_text(encoding="utf-8")) if path.exists() else {}


def environments(library: str) -> list[Environment]:
    table = tomllib.loads((HERE / f"releases/{library}.toml").read_text(encoding="utf-8"))
    prelude = table.get("prelude", "")
    found = [
        Environment(
            library,
            release,
            group["python"],
            [f"{table['distribution']}=={release}", *group.get("install", [])],
            prelude,
        )
        for group in table["group"]
        for release in group["releases"]
    ]
    return found + [
        Environment(
            library,
            variant["name"],
            variant["python"],
            variant["install"],
            prelude,
            is_variant=True,
            only_patches=variant.get("patches", []),
            tree_source=variant.get("tree_source"),
        )
        for variant in table.get("variant", [])
    ]


def _uv(*arguments: str) -> None:
    variables = dict(os.environ)
    # uv reads none of pip's settings, and finds only the selected one of pyenv's interpreters.
    if links := variables.get("PIP_FIND_LINKS"):
        variables.setdefault("UV_FIND_LINKS", ",".join(links.split()))
    pyenv = Path(variables.get("PYENV_ROOT") or Path.home() / ".pyenv")
    folders = [*map(str, sorted(pyenv.glob("versions/*/bin"))), variables.get("PATH", "")]
    variables["PATH"] = os.pathsep.join(folders)
    uv = shutil.which("uv", path=os.path.dirname(sys.executable)) or "uv"
    done = subprocess.run(
        [uv, "--quiet", *arguments], env=variables, capture_output=True, text=True, check=False
    )
    if done.returncode:
        raise InstallError(" ".join(done.stderr.split()))
