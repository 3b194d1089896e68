"""Other releases of a library: from the index that pip or uv is set up for, a wheel or a folder.

Only Python files and licences are kept. Nothing is built, and nothing is installed.
"""

from __future__ import annotations

import functools
import importlib.util
import os
import re
import shutil
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from .._base import cache, modules
from .._base.report import UsageError
from .._base.versions import Version, normalize, parse
from .._edit.source import UNPARSABLE
from .names import texts_under
from .target import Target

MAX_BYTES = 1 << 30  # of one release's Python files
_MOST_CACHED = 64
LICENCE = re.compile(r"(LICEN[CS]E|COPYING|NOTICE)[\w.-]*(?<!\.py)", re.IGNORECASE)
_PYTHON, _NEWER_PYTHON = f"{sys.version_info[0]}.{sys.version_info[1]}", "3.14"
# Every platform's wheel has the same Python files, and macOS's holds no GPU code. A later release
# may have wheels only for a later Python.
_BUILDS = ((True, _PYTHON), (False, _PYTHON), (True, _NEWER_PYTHON), (False, _NEWER_PYTHON))


class Unavailable(UsageError):
    pass


class Folder:
    """A release on disk. `root` is the package's folder, or the file of a single module."""

    def __init__(self, root: Path, label: str) -> None:
        self.root, self.label = root, label
        self.text = functools.cache(self._text)

    def _text(self, name: str) -> str:
        try:
            return modules.read_source(str(self.root.parent / name))[0]
        except (OSError, *UNPARSABLE):
            return ""

    def files_with(self, words: str) -> list[str]:
        texts = texts_under(str(self.root)).items()
        return sorted(name for name, text in texts if words in text and name.endswith(".py"))

    def licences(self) -> dict[str, str]:
        home = self.root.parent
        folders = [home, home.parent] if home.name in ("src", "lib", "python") else [home]
        paths = [path for folder in folders for path in folder.iterdir()]
        paths += [
            path for info in home.glob(f"{self.root.stem}-*.dist-info") for path in info.rglob("*")
        ]
        found = [path for path in paths if LICENCE.fullmatch(path.name) and path.is_file()]
        return {path.name: path.read_text("utf-8", "replace") for path in found}


def libraries_in(source: str) -> list[str]:
    """The import names that a wheel or a folder may hold."""
    path = Path(source)
    if path.is_dir():
        found = [path.resolve(), *path.glob("*"), *path.glob("src/*")]
        return [
            each.stem for each in found if each.suffix == ".py" or (each / "__init__.py").exists()
        ]
    with _opened(path) as wheel:
        return sorted({name.split("/")[0].removesuffix(".py") for name in wheel.namelist()})


def from_path(source: str, target: Target, scratch: Path) -> Folder:
    path, library = Path(source).resolve(), target.library
    if not path.is_dir():
        home = Path(tempfile.mkdtemp(dir=scratch))
        _unpack(path, library, home)
        return _package_in(home, library, "".join(path.name.split("-")[1:2]) or path.name, source)
    if path.name == library and (path / "__init__.py").exists():
        path = path.parent
    homes = [path, path / "src", path / "lib", path / "python"]
    home = next((each for each in homes if (each / library).is_dir()), path)
    infos = home.glob(f"{normalize(target.distribution).replace('-', '_')}-*.dist-info")
    return _package_in(
        home, library, next((e.stem.split("-")[1] for e in infos), f"in {source}"), source
    )


def _package_in(home: Path, library: str, label: str, source: str) -> Folder:
    for root in (home / library, home / f"{library}.py"):
        if root.exists():
            return Folder(root, label)
    raise Unavailable(f"{source} does not hold the package {library}")


def _opened(path: Path) -> zipfile.ZipFile:
    try:
        return zipfile.ZipFile(path)
    except (OSError, zipfile.BadZipFile) as error:
        why = getattr(error, "strerror", None) or "it is neither a wheel nor a folder"
        raise Unavailable(f"cannot read {path}: {why}") from None


def _unpack(path: Path, library: str, home: Path) -> None:
    with _opened(path) as wheel:
        members = {}
        for member in wheel.infolist():
            parts = member.filename.split("/")
            inner = re.search(rf"(?:^|/)({library}(?:/.*)?\.pyi?)$", member.filename)
            if inner and ".." not in parts and "\\" not in member.filename:
                members[member] = home / inner[1]
            elif parts[0].endswith(".dist-info") and LICENCE.fullmatch(parts[-1]):
                members[member] = home / parts[-1]
        if sum(member.file_size for member in members) > MAX_BYTES:
            raise Unavailable(f"{path.name} has more than {MAX_BYTES >> 30} GiB of Python files")
        try:
            # Of two licences with one name, the one nearest to the top is the library's own.
            for member in sorted(members, key=lambda each: -each.filename.count("/")):
                members[member].parent.mkdir(parents=True, exist_ok=True)
                members[member].write_bytes(wheel.read(member))
        except (OSError, zipfile.BadZipFile) as error:
            raise Unavailable(f"cannot unpack {path.name}: {error}") from None


class Index:
    """The releases of one library. `seconds_left` gives the time limit for each request."""

    def __init__(
        self,
        target: Target,
        scratch: Path,
        seconds_left: Callable[[], float],
        say: Callable[[str], None],
    ) -> None:
        self.target, self.scratch, self.seconds_left, self.say = target, scratch, seconds_left, say
        self.name = normalize(target.distribution)
        self.release = functools.cache(self._release)
        self.problem = ""

    @functools.cached_property
    def versions(self) -> list[Version]:
        """The final releases that have a wheel, oldest first."""
        with ThreadPoolExecutor() as pool:
            lists = pool.map(lambda build: self._list(*build), _BUILDS[_client()[0] == "uv" : 3])
            found = {text for each in lists for text in each}
        versions = {
            each.key: each
            for text in found
            if (each := parse(text.partition("+")[0])) and each.is_final
        }
        if not versions:
            raise Unavailable(f"{_client()[0]} finds no wheel of {self.name}: {self.problem}")
        return [versions[key] for key in sorted(versions)]

    def _list(self, on_macos: bool, python: str) -> list[str]:
        if _client()[0] == "pip":
            listed = re.search(
                "Available versions: (.*)",
                self._ask(["index", "versions", self.name], on_macos, python),
            )
            return listed[1].split(", ") if listed else []
        # uv lists no versions, but it resolves the next one on each side.
        found = []
        own = (self.target.version or "0").partition("+")[0]
        for sign, resolution, most in ((">", "lowest-direct", 200), ("<", "highest", 12)):
            version = own
            for _ in range(most):
                words = [
                    "compile",
                    "-",
                    "--no-deps",
                    "--no-header",
                    "--no-annotate",
                    "--resolution",
                    resolution,
                ]
                pin = re.search(
                    r"==(\S+)", self._ask(words, on_macos, python, f"{self.name}{sign}{version}")
                )
                if not pin:
                    break
                found.append(version := pin[1].partition("+")[0])
        return found or [own] * bool(
            self._ask(["compile", "-", "--no-deps"], on_macos, python, self.name)
        )

    def _release(self, version: str) -> Folder:
        home = Path(cache.private_folder() or self.scratch, "sources")
        folder = home / f"{self.name}-{self.target.library}-{version}"
        if not folder.is_dir():
            self.say(f"Fetching {self.name} {version}")
            home.mkdir(exist_ok=True)
            with tempfile.TemporaryDirectory(dir=home, prefix=".") as name:
                self._fetch(version, Path(name))
                if not folder.is_dir():  # Another command may have been faster.
                    Path(name, "kept").rename(folder)
            for stale in sorted(home.glob("[!.]*"), key=lambda path: -path.stat().st_mtime)[
                _MOST_CACHED:
            ]:
                shutil.rmtree(stale, ignore_errors=True)
        folder.touch()
        return _package_in(folder, self.target.library, version, f"{self.name} {version}")

    def _fetch(self, version: str, scratch: Path) -> None:
        got, kept, pin = scratch / "got", scratch / "kept", f"{self.name}=={version}"
        kept.mkdir()
        for build in _BUILDS:
            if _client()[0] == "pip":
                self._ask(["download", "--no-deps", "--dest", str(got), pin], *build)
            else:
                self._ask(
                    ["install", "--no-deps", "--link-mode=copy", "--target", str(got), pin], *build
                )
            for wheel in got.glob("*.whl"):
                return _unpack(wheel, self.target.library, kept)
            if any(got.glob("*.dist-info")):
                paths = sorted(got.rglob("*"), key=lambda path: -len(path.parts))
                for path in filter(Path.is_file, paths):
                    if path.suffix in (".py", ".pyi"):
                        (kept / path.relative_to(got)).parent.mkdir(parents=True, exist_ok=True)
                        path.rename(kept / path.relative_to(got))
                    elif LICENCE.fullmatch(path.name) and ".dist-info" in str(path):
                        path.rename(kept / path.name)
                return None
        raise Unavailable(f"{_client()[0]} finds no wheel of {pin}: {self.problem}")

    def _ask(self, words: list[str], on_macos: bool, python: str, given: str = "") -> str:
        tool, command = _client()
        options = ["--only-binary=:all:", f"--python-version={python}"]
        if tool == "pip":
            options += ["--ignore-requires-python", "--disable-pip-version-check", "--no-input"]
            options += ["--platform=macosx_15_0_arm64"] * on_macos
        else:
            options += [
                "--quiet",
                "--python",
                sys.executable,
                *["--python-platform=aarch64-apple-darwin"] * on_macos,
            ]
        # The user's constraints pin the very release that is to be compared with others.
        variables = os.environ | {"PIP_CONSTRAINT": os.devnull, "PIP_REQUIRE_HASHES": "0"}
        variables |= {
            "UV_CONSTRAINT": "",
            "UV_REQUIRE_HASHES": "0",
            "MACOSX_DEPLOYMENT_TARGET": "15.0",
        }
        variables |= {"AUTOPATCH_DISABLE": "1", "TMPDIR": str(self.scratch)}
        try:
            done = subprocess.run(
                [*command, *words, *options],
                input=given,
                env=variables,
                capture_output=True,
                encoding="utf-8",
                errors="replace",
                timeout=self.seconds_left(),
            )
        except subprocess.TimeoutExpired:
            self.seconds_left()
            raise Unavailable(f"{tool} did not answer in time") from None
        if done.returncode:
            said = " ".join(done.stderr.strip().splitlines()[-2:])
            self.problem = re.sub(r"://[^/@\s]*@", "://", " ".join(said.split()))[-300:]
        return "" if done.returncode else done.stdout


@functools.cache
def _client() -> tuple[str, list[str]]:
    """The tool that has been given an index, or else the one that made this environment."""
    beside = os.pathsep.join([os.path.dirname(sys.executable), os.environ.get("PATH", "")])
    uv = os.environ.get("UV") or shutil.which("uv", path=beside)
    pip = _pip()
    if uv and (not pip or _has_uv_index() or (_is_made_by_uv() and not _has_pip_index(pip))):
        return "uv", [uv, "pip"]
    if not pip:
        raise Unavailable("neither pip nor uv is here to fetch a release; give a wheel with --from")
    return "pip", pip


def _pip() -> list[str] | None:
    if importlib.util.find_spec("pip"):
        return [sys.executable, "-m", "pip"]
    ensurepip = importlib.util.find_spec("ensurepip")
    for wheel in (
        Path(ensurepip.origin).parent.glob("_bundled/pip-*.whl")
        if ensurepip and ensurepip.origin
        else ()
    ):
        return [sys.executable, str(wheel / "pip")]
    return [found] if (found := shutil.which("pip") or shutil.which("pip3")) else None


def _is_made_by_uv() -> bool:
    config = Path(sys.prefix, "pyvenv.cfg")
    return config.exists() and b"\nuv = " in config.read_bytes()


def _has_uv_index() -> bool:
    if any(re.match(r"UV_.*(INDEX|FIND_LINKS|CONFIG_FILE)", name) for name in os.environ):
        return True
    homes = [
        Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config", "uv"),
        Path("/etc/uv"),
    ]
    files = [home / "uv.toml" for home in (*homes, Path.cwd(), *Path.cwd().parents)]
    files += [home / "pyproject.toml" for home in (Path.cwd(), *Path.cwd().parents)]
    setting = rb"(?m)^\s*(\[\[(tool\.uv\.)?index\]\]|(extra-)?index(-url)?\s*=|find-links\s*=)"
    return any(re.search(setting, file.read_bytes()) for file in files if file.is_file())


def _has_pip_index(pip: list[str]) -> bool:
    listed = subprocess.run([*pip, "config", "list"], capture_output=True, check=False).stdout
    return b"index" in listed or b"find-links" in listed
