"""Running a suite against the installed library in a fresh process, with chosen patches on."""

from __future__ import annotations

import json
import os
import tempfile
from collections.abc import Collection
from pathlib import Path
from typing import Any, NamedTuple

from ..._base.processes import Processes
from ..._catalogue import entries, hashes, lockfile
from ..._select.settings import Settings
from .. import folders
from ..target import Target
from .suites import Suite

_MAIN = "import sys; from autopatch._base.pytest_run import main; main(sys.argv[1])"


class Run(NamedTuple):
    """`problem` says why the run is incomplete, or why its last diff was not in force."""

    ends: dict[str, dict[str, Any]]
    problem: str

    def outcome(self, test: str) -> str:
        return str(self.ends.get(test, {}).get("outcome", "missing"))

    def having(self, *outcomes: str) -> list[str]:
        return [test for test in self.ends if self.outcome(test) in outcomes]

    def passes(self, tests: list[str]) -> bool:
        return all(self.outcome(test) == "passed" for test in tests)

    def describe(self, test: str) -> str:
        return (
            f"{test.partition('::')[2] or test}:"
            f" {self.ends.get(test, {}).get('message', 'it did not run')}"
        )


class Bench(Processes):
    def __init__(self, target: Target, time_limit: float) -> None:
        super().__init__(time_limit)
        self.target = target
        self._bytecode = tempfile.TemporaryDirectory(prefix="autopatch-")
        self.installed = [entry.id for entry in entries.entries(target.library)]

    def run(
        self,
        suite: Suite,
        diffs: dict[str, str],
        only: Collection[str] = (),
        *,
        beside: Collection[str] = (),
        seconds: float = 0,
    ) -> Run:
        """With these diffs by name, and of the library's installed patches just those `beside`."""
        with tempfile.TemporaryDirectory(prefix="autopatch-") as name:
            scratch = Path(name).resolve()
            suite.write(scratch / "suite")
            trials = [self._stage(scratch / "patches", *item) for item in diffs.items()]
            request = {
                "folder": str(scratch / "suite"),
                "files": sorted({test.partition("::")[0] for test in only}) or suite.tests,
                "only": list(only),
                "seconds": seconds,
                "patch": trials[-1].id if len(trials) == 1 else None,
                "output": str(scratch / "events"),
            }
            (scratch / "request").write_text(json.dumps(request), encoding="utf-8")
            (scratch / "events").touch()
            environment = self._environment(scratch, trials, beside)
            # A script and not -c, which would put the working directory, perhaps the clone, first.
            (scratch / "main.py").write_text(_MAIN, encoding="utf-8")
            ended = self.python([str(scratch / "main.py"), str(scratch / "request")], environment)
            *lines, _ = (scratch / "events").read_text(encoding="utf-8").split("\n")
        if self.is_stopped:
            raise KeyboardInterrupt
        events = [json.loads(line) for line in lines]
        ends = {event["id"]: event for event in events if "id" in event}
        if ended.status is None:
            ends = {test: end for test, end in ends.items() if end["outcome"] != "crashed"}
        if not events or "patches" not in events[-1]:
            return Run(ends, ended.last_line)
        idle = [row for row in events[-1]["patches"] if row["state"] not in ("applied", "pending")]
        return Run(ends, idle[0]["reason"] if idle else "" if ends else ended.last_line)

    def _stage(self, catalogue: Path, name: str, diff: str) -> entries.Entry:
        folder = catalogue / self.target.library / f"{name}_on_trial"
        folders.create(folder, folders.diff_patch(self.target, diff, name, "crash", None, 0))
        return entries.Entry(self.target.library, folder.name, str(folder.parent))

    def _environment(
        self, scratch: Path, trials: list[entries.Entry], beside: Collection[str]
    ) -> dict[str, str]:
        environment = dict(os.environ)
        environment.pop("AUTOPATCH_LOG", None)
        paths = [environment.get("AUTOPATCH_PATH", ""), str(scratch / "patches")]
        environment |= {
            "AUTOPATCH_PATH": os.pathsep.join(paths),
            "AUTOPATCH_DISABLE": ",".join(each for each in self.installed if each not in beside),
            "AUTOPATCH_STRICT": "0",
            "PYTHONHASHSEED": "0",  # The ids of generated tests may follow the order of a set.
            # Site-packages stays as it is, and yet no module is compiled twice.
            "PYTHONPYCACHEPREFIX": self._bytecode.name,
            "PYTHONDONTWRITEBYTECODE": "",
        }
        if Settings().lock:  # It would keep the diffs out.
            wanted = [each for each in entries.entries(self.target.library) if each.id in beside]
            version = self.target.version or lockfile.NO_VERSION
            contents = hashes.content_hashes([*wanted, *trials])
            lock = lockfile.render({name: (version, hash_) for name, hash_ in contents.items()})
            (scratch / "lock").write_bytes(lock)
            environment["AUTOPATCH_LOCK"] = str(scratch / "lock")
        return environment
