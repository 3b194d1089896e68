"""What the reproducers say of the patches, on the releases that are installed."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable

from ..._select.settings import Settings
from ..search.trials import Diff, Outcome, Trials, users_choice
from .fates import APPLIES, CONFLICT, CONTAINED, LOST, NOT_SELECTED, OBSOLETE, REFRESH, Fate


class Prover:
    """The runs have the diffs as `--write` would leave them, whatever is installed or locked."""

    def __init__(self, fates: list[Fate], trials: Trials, time_limit: float) -> None:
        self.fates, self.trials, self.time_limit = fates, trials, time_limit
        settings = Settings()
        self.disabled, self.enabled = users_choice()
        self.surviving = [
            fate
            for fate in fates
            if fate.state in (APPLIES, REFRESH)
            and not settings.disables(fate.record.entry.id, None)
        ]

    def settle(self, say: Callable[[str], None]) -> None:
        for fate in self.fates:
            if fate.record.entry.reproducers():
                say(f"Running the reproducer of {fate.record.entry.id}")
                self._settle(fate)
            elif fate.state == CONFLICT:
                fate.detail += "; it has no reproducer to tell whether its bug is gone"

    def _settle(self, fate: Fate) -> None:
        is_on = fate.state in (APPLIES, REFRESH)
        outcome = self._worst(fate, is_on)
        # A reproducer says 77 where it cannot tell, and any other status but 1 says no more.
        shows = outcome.status is not None and (outcome.status == 1 or outcome.status < 0)
        if not (shows or outcome.passed):
            why = outcome.last_line if outcome.status else "it timed out"
            fate.detail = "; ".join(
                filter(None, [fate.detail, f"its reproducer cannot tell: {why}"])
            )
        elif shows and fate.state == CONFLICT:
            fate.detail += f"; its bug is still there: {outcome.last_line}"
        elif shows:
            why = {CONTAINED: "it is contained", NOT_SELECTED: fate.detail}.get(
                fate.state, "it applies"
            )
            fate.state, fate.detail = LOST, f"{why}, but its reproducer fails: {outcome.last_line}"
        elif fate.state in (CONFLICT, NOT_SELECTED):
            fate.state, fate.detail = OBSOLETE, "it no longer applies, and its bug is gone"
        elif is_on and self._worst(fate, False).passed:
            fate.detail = "its reproducer passes without it too, so you may remove it"

    def _worst(self, fate: Fate, is_on: bool) -> Outcome:
        on = [each for each in self.surviving if each is not fate] + [fate] * is_on
        on.sort(key=self.fates.index)
        diffs = [Diff(e.target, e.diff, order) for order, e in enumerate(on) if e.diff]
        as_installed = [each.record.entry.id for each in on if not each.diff]
        off = [e.record.entry.id for e in self.fates if e.record.entry.id not in as_installed]
        choice = " ".join(self.disabled + off), " ".join(self.enabled + as_installed)
        folder = fate.folder.parent
        variables = {
            name: os.pathsep.join(filter(None, [os.environ.get(name), str(path)]))
            for name, path in (("PYTHONPATH", folder), ("AUTOPATCH_PATH", folder.parent))
        }
        outcomes = [
            self.trials.run(
                [sys.executable, script], diffs, self.time_limit, "", choice, **variables
            )
            for script in fate.record.entry.reproducers()
        ]
        return min(outcomes, key=lambda each: (each.passed, each.status != 1))
