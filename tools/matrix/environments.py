"""The environments that `releases/<library>.toml` describes.

Each is a venv made by uv or, for builds that only conda-forge has, a prefix made by micromamba.
"""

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
    # Packages of conda-forge, such as a CPU build of a library whose wheels need CUDA.
    conda: list[str] = field(default_factory=list)

    @property
    def venv(self) -> Path:
        return VENVS / f"{self.library}-{self.name}"

    def prepare(self) -> Path:
        """The venv's interpreter, with the release and this checkout installed."""
        python = self.venv / "bin/python"
        marker = self.venv / "requirements.txt"
        wanted = "\n".join(self.install)
        if self.conda:
            self._prepare_prefix()
        elif not python.exists():
            _uv("venv", "--clear", "--no-project", "--python", self.python, str(self.venv))
        if not any(self.venv.glob("lib/*/site-packages/autopatch.pth")):
            _uv("pip", "install", "--python", str(python), "--editable", str(ROOT))
        if self.install and (not marker.exists() or marker.read_text() != wanted):
            _uv("pip", "install", "--python", str(python), *self.install)
            marker.write_text(wanted)
        return python

    def prepare_with(self, requirements: list[str]) -> Path:
        """Like `prepare`, with more packages, which may not move the release or its neighbours."""
        python = self.prepare()
        _uv("pip", "install", "--python", str(python), *self.install, *requirements)
        return python

    def _prepare_prefix(self) -> None:
        marker = self.venv / "conda-requirements.txt"
        wanted = [f"python={self.python}", *self.conda]
        if not marker.exists() or marker.read_text().splitlines() != wanted:
            action = "install" if (self.venv / "conda-meta").is_dir() else "create"
            options = ["--yes", "--quiet", "--no-pyc", "--override-channels", "-c", "conda-forge"]
            _run(["micromamba", action, *options, "--prefix", str(self.venv), *wanted])
            marker.write_text("\n".join(wanted))
        # Nothing activates the prefix, and some builds of torch find their headers through this.
        activation = 'import os, sys; os.environ["CONDA_PREFIX"] = sys.prefix\n'
        (self.venv / f"lib/python{self.python}/site-packages/activate.pth").write_text(activation)


def libraries() -> list[str]:
    return sorted(path.stem for path in (HERE / "releases").glob("*.toml"))


def read_toml(path: Path) -> dict[str, object]:
    return tomllib.loads(path.read_text(encoding="utf-8")) if path.exists() else {}


def environments(library: str) -> list[Environment]:
    table = tomllib.loads((HERE / f"releases/{library}.toml").read_text(encoding="utf-8"))
    prelude = table.get("prelude", "")
    found = []
    for group in table["group"]:
        for release in group["releases"]:
            # A group with `conda` names its own release there, as `{release}`.
            conda = [spec.format(release=release) for spec in group.get("conda", [])]
            wheel = [] if conda else [f"{table['distribution']}=={release}"]
            install = [*wheel, *group.get("install", [])]
            found.append(
                Environment(library, release, group["python"], install, prelude, conda=conda)
            )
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
    _run([uv, "--quiet", *arguments], variables)


def _run(command: list[str], variables: dict[str, str] | None = None) -> None:
    try:
        done = subprocess.run(command, env=variables, capture_output=True, text=True, check=False)
    except FileNotFoundError:
        raise InstallError(f"{command[0]} is not installed") from None
    if done.returncode:
        raise InstallError(" ".join(done.stderr.split()))
