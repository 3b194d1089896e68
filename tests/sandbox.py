"""A throw-away virtual environment with the built wheel in it, and toy libraries to patch."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
import textwrap
import zipfile
from pathlib import Path

ROOT = Path(__file__).parent.parent

OPS = '''
LIMIT = 1


def scale(x, factor=2):
    """Multiplies, except that it forgets negative numbers."""
    return x * factor if x >= 0 else x
'''
FIXED = OPS.replace("else x", "else x * factor")
SCALE, USER = (
    "def scale():\n    return 1\n",
    "from .a import scale\ndef f():\n    return 10 * scale()\n",
)
FIX = """
@patch.after("toylib.ops")
def fix(module):
    @patch.wrap(module, "scale")
    def scale(original, x, factor=2):
        return original(abs(x), factor) * (1 if x >= 0 else -1)
"""
EDIT = "patch.edit('toylib.ops', 'else x', 'else x * factor', within='scale')\n"
DIFF = '''\
--- a/toylib/ops.py
+++ b/toylib/ops.py
@@ -4,4 +4,4 @@
\x20
 def scale(x, factor=2):
     """Multiplies, except that it forgets negative numbers."""
-    return x * factor if x >= 0 else x
+    return x * factor if x >= 0 else x * factor
'''
BROKEN = """
@patch.after("toylib.ops")
def fix(module):
    patch.set(module, "LIMIT", 5)
    raise KeyError("oops")
"""
REPRODUCER = "import sys, toylib\nsys.exit(0 if toylib.scale(-1) == -2 else 1)\n"
SHOW = "import toylib; print(toylib.scale(-1))"
PATCHED, UNPATCHED = "-2", "-1"


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(textwrap.dedent(text), encoding="utf-8")
    return path


def clean_environment():
    skipped = ("AUTOPATCH_", "PYTHON", "PYTEST_", "XDG_CACHE", "VIRTUAL_ENV", "CONDA_PREFIX")
    return {name: value for name, value in os.environ.items() if not name.startswith(skipped)}


def _link_or_copy(source, target):
    """Copying the package takes as long as most tests, and no test rewrites one of its modules."""
    (os.link if source.endswith((".py", ".pyc")) else shutil.copy)(source, target)


class Sandbox:
    def __init__(self, folder, unpacked_wheel):
        self.folder = folder
        self.venv = folder / "venv"
        self.python = self.venv / "bin/python"
        self.site = Path(sysconfig.get_path("purelib", vars={"base": self.venv}))
        self.catalogue = self.site / "autopatch.d/toys"
        self.cwd = folder / "cwd"
        self.cwd.mkdir(parents=True)
        # With these, pip knows only the wheels of `release`.
        self.index = {"PIP_NO_INDEX": 1, "PIP_FIND_LINKS": folder / "index"}
        base = Path(os.path.realpath(sys.executable))
        write(
            self.venv / "pyvenv.cfg", f"home = {base.parent}\ninclude-system-site-packages = false"
        )
        self.python.parent.mkdir()
        self.python.symlink_to(base)
        shutil.copytree(unpacked_wheel, self.site, copy_function=_link_or_copy)
        # wrapt, packaging and pytest come from the environment that runs the tests.
        write(self.site / "dependencies.pth", sysconfig.get_path("purelib"))

    def library(self, name, version, files, *, into=None, distribution=None):
        into = into or self.site
        for path, text in files.items():
            write(into / path, text)
        if version:
            name = distribution or name
            write(
                into / f"{name.replace('-', '_')}-{version}.dist-info/METADATA",
                f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n",
            )

    def toylib(self, version="1.0", *, into=None, distribution=None, **modules):
        for old in (into or self.site).glob("toylib-*.dist-info"):
            shutil.rmtree(old)
        modules = {"__init__": "from .ops import scale", "ops": OPS} | modules
        files = {f"toylib/{name}.py": text for name, text in modules.items()}
        self.library("toylib", version, files, into=into, distribution=distribution)

    def release(self, version, **modules):
        """A wheel of another release of toylib."""
        path = self.folder / f"index/toylib-{version}-py3-none-any.whl"
        path.parent.mkdir(exist_ok=True)
        modules = {"__init__": "from .ops import scale", "ops": OPS} | modules
        about = {
            "METADATA": f"Metadata-Version: 2.1\nName: toylib\nVersion: {version}\n",
            "WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
            "RECORD": "",
            "licenses/LICENSE": "Upstream's licence.",
        }
        with zipfile.ZipFile(path, "w") as wheel:
            for name, text in modules.items():
                wheel.writestr(f"toylib/{name}.py", textwrap.dedent(text))
            for name, text in about.items():
                wheel.writestr(f"toylib-{version}.dist-info/{name}", text)
        return path

    def patch(self, patch_id="toylib.fix", body=FIX, *, into=None, reproducer=REPRODUCER, **fields):
        folder = (into or self.catalogue).joinpath(*patch_id.split("."))
        fields = {"kind": "wrong-result", "affects": ">=1,<2"} | fields
        arguments = ", ".join(f"{name}={value!r}" for name, value in fields.items())
        if reproducer:
            write(folder / "reproduce.py", reproducer)
        return write(
            folder / "patch.py",
            '"""Negative numbers are not scaled.\n\nThe longer story."""\n'
            f"from autopatch import Patch\npatch = Patch({arguments})\n{textwrap.dedent(body)}",
        )

    def diff(self, *command, **modules):
        """A diff from the installed toylib to one with these modules. None deletes one."""
        for side in "ab":
            shutil.rmtree(self.cwd / side, ignore_errors=True)
            shutil.copytree(self.site / "toylib", self.cwd / side / "toylib")
        for name, text in modules.items():
            path = self.cwd / "b/toylib" / (name if "." in name else f"{name}.py")
            path.unlink() if text is None else write(path, "").write_text(text, encoding="utf-8")
        command = command or ("git", "diff", "--no-index", "--no-prefix", "--no-color")
        done = subprocess.run([*command, "a", "b"], cwd=self.cwd, capture_output=True)
        (self.cwd / "my.diff").write_bytes(done.stdout)
        return "my.diff"

    def add(self, name="fix", **modules):
        return self.cli("add", self.diff(**modules), "--name", name, "--into", self.catalogue)

    def environment(self, **variables):
        # A test rewrites a file within the second by which a .pyc is judged.
        fixed = {"PYTHONDONTWRITEBYTECODE": "1", "HOME": str(self.folder)}
        return clean_environment() | fixed | {name: str(value) for name, value in variables.items()}

    def call(self, *arguments, exits=0, **variables):
        done = subprocess.run(
            [self.python, *map(str, arguments)],
            env=self.environment(**variables),
            cwd=self.cwd,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=300,
            check=False,
        )
        assert exits is None or done.returncode == exits, done.stdout + done.stderr
        return done

    def run(self, code, *flags, exits=0, **variables):
        return self.call(*flags, "-c", textwrap.dedent(code), exits=exits, **variables)

    def output(self, code, *flags, **variables):
        """What a healthy program prints: it must leave stderr empty."""
        done = self.run(code, *flags, **variables)
        assert done.stderr == ""
        return done.stdout.strip()

    def same_without_hook(self, code, exits=0, **variables):
        """Run a program with and without the hook, and return the output that both gave."""
        on, off = (
            self.run(code, exits=exits, AUTOPATCH_DISABLE=setting, **variables) for setting in "01"
        )
        assert (on.returncode, on.stdout, on.stderr) == (off.returncode, off.stdout, off.stderr)
        return on

    def cli(self, *arguments, exits=0, **variables):
        return self.call("-m", "autopatch", *arguments, exits=exits, **variables)

    def json(self, *arguments, exits=0, **variables):
        return json.loads(self.cli(*arguments, "--json", exits=exits, **variables).stdout)

    def refusal(self, *arguments, **variables):
        """The one line with which a command refuses."""
        done = self.cli(*arguments, exits=2, **variables)
        assert done.stdout == ""
        (line,) = done.stderr.splitlines()
        return line

    def rows(self, code="import toylib", *flags, **variables):
        """The status rows, by id, after a program has run."""
        report = "import autopatch, json; print(json.dumps(autopatch.status()))"
        done = self.run(f"{textwrap.dedent(code)}\n{report}", *flags, **variables)
        return {row["id"]: row for row in json.loads(done.stdout.splitlines()[-1])}

    def state(self, code="import toylib", *flags, **variables):
        return self.rows(code, *flags, **variables)["toylib.fix"]["state"]
