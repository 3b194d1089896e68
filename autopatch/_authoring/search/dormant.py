"""Whether a patch that is installed, but off, would mend the command."""

from __future__ import annotations

import tempfile
from pathlib import Path

from ..._base.report import first_few
from ..._impact import IMPACT, report
from ..._inspect.survey import Survey
from ..._select import record as reasons
from ..._select.selection import Selection
from ..._select.settings import Names, Settings
from ..target import Target
from .oracle import Oracle
from .trials import users_choice

_MOST_TRIED_ALONE = 3


def menders(oracle: Oracle, libraries: list[Target]) -> tuple[list[str], str]:
    """The ids of the patches among which it is, and a sentence that says so."""
    everything = Settings()
    everything.disable, everything.enable = [], [Names("all", "a trial")]
    able = {r.entry.id for e in libraries for r in Selection(e.library, e.copy, everything).active}
    dormant = (reasons.TURNED_OFF, reasons.OPT_IN)
    records = {each.entry.id: each for each in Survey().records if each.reason in dormant}
    if not (off := [each for each in records if each in able]):
        return [], ""
    enabled = users_choice()[1]

    def passes(ids: list[str], **variables: str) -> bool:
        choice = " ".join(each for each in records if each not in ids), " ".join(enabled + ids)
        return oracle.trials.run(oracle.command, [], oracle.limit, "", choice, **variables).passed

    with tempfile.TemporaryDirectory(dir=oracle.trials.scratch) as counts:
        if not passes(off, **{IMPACT: counts}):
            return [], ""
        levels = {row["id"]: row["level"] for row in report.collect(Path(counts))[0]}
    met = [each for each in off if levels.get(each) != "not-reached"] or off
    met = [each for each in met if levels.get(each) == "triggered"] or met
    if met[1:]:
        met = next(([each] for each in met[:_MOST_TRIED_ALONE] if passes([each])), met)
    why = records[met[0]].message()
    if met[1:]:
        return met, f"One or more of {first_few(met)}, which are off, mend it ({why})."
    return met, f"The patch {met[0]}, which is off, mends it ({why})."
