"""A toy catalogue, and `check` run against it."""

import json
from contextlib import redirect_stderr, redirect_stdout
from io import StringIO
from pathlib import Path

from autopatch._cli import main


class Checker:
    """Works in the current folder. `toy.scale` affects toy-lib from 1.2 to before 1.5."""

    def __init__(self, catalogue):
        self.catalogue = catalogue
        self.patch("toy.scale", affects=">=1.2,<1.5", tested="1.8")

    def patch(self, patch_id, *, source=None, **fields):
        library, name = patch_id.split(".")
        folder = (source or self.catalogue) / library / name
        folder.mkdir(parents=True, exist_ok=True)
        fields = {"kind": "wrong-result", "distribution": f"{library}-lib", **fields}
        arguments = ", ".join(f"{key}={value!r}" for key, value in fields.items())
        (folder / "patch.py").write_text(
            f'"""The {name} bug."""\nfrom autopatch import Patch\npatch = Patch({arguments})\n'
        )
        return folder / "patch.py"

    def write(self, name, content):
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())

    def command(self, *arguments):
        with redirect_stdout(StringIO()) as stdout, redirect_stderr(StringIO()) as stderr:
            status = main(["check", *map(str, arguments)])
        return status, stdout.getvalue(), stderr.getvalue()

    def run(self, content, name="requirements.txt", flags=()):
        if content is not None:
            self.write(name, content)
        return self.command(name, *flags)

    def report(self, content, name="requirements.txt"):
        status, stdout, stderr = self.run(content, name, ["--json"])
        assert stderr == "", stderr
        report = json.loads(stdout)
        assert status == (1 if report["findings"] else 0)
        return report

    def verdict(self, content, name="requirements.txt"):
        """The versions with findings, then which of the other lists have something."""
        report = self.report(content, name)
        listed = [key for key in ("possible", "unpinned", "untested", "skipped") if report[key]]
        return " ".join([finding["version"] for finding in report["findings"]] + listed)

    def error(self, content, name="requirements.txt"):
        status, stdout, stderr = self.run(content, name, ["--json"])
        assert (status, stderr.count("\n")) == (2, 1), (status, stdout, stderr)
        assert not stdout or len(json.loads(stdout)["errors"]) == 1
        return stderr
