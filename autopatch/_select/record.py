"""What became of one patch in this process: a state and a reason, which change only here."""

from __future__ import annotations

from .._base.report import AutopatchError, log, warn

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Literal

    from .._catalogue.entries import Entry
    from .._patch.declaration import Declaration
    from .._patch.journal import Hook
    from .._patch.patch import Changer
    from .installed import Copy
    from .settings import Settings

    State = Literal["absent", "disabled", "unaffected", "untested", "pending", "applied", "failed"]
    # What decides whether a selected patch acts. "forced" is a probe whose doubt counts as a yes.
    Basis = Literal["version", "probe", "forced"]


class Reason:
    """Why a patch is in its state. Code compares reasons, and never reads a message."""

    __slots__ = ("code", "state", "template")

    def __init__(self, code: str, state: State, template: str) -> None:
        self.code, self.state, self.template = code, state, template


NOT_INSTALLED = Reason("not-installed", "absent", "{library} is not installed")
ONLY_A_FOLDER = Reason("only-a-folder", "absent", "{library} is only a folder of that name")
TURNED_OFF = Reason("turned-off", "disabled", "{detail} names it")
OPT_IN = Reason("opt-in", "disabled", "opt-in: set AUTOPATCH_ENABLE={id}")
TEMPLATE = Reason("template", "disabled", "it is still the template of `autopatch new`")
NOT_LOCKED = Reason("not-locked", "disabled", "{detail}")
OBSERVED = Reason("observed", "disabled", "`impact --observe` fixes nothing")
OTHER_VERSION = Reason("other-version", "unaffected", "{copy} does not have the bug")
OTHER_NEIGHBOUR = Reason("other-neighbour", "unaffected", "it needs {detail}")
PROBE_SAW_FIX = Reason("probe-saw-fix", "unaffected", "its probe did not find the faulty code")
CONTAINED = Reason("contained", "unaffected", "{copy} already contains it{detail}")
NO_PROBE = Reason("no-probe", "untested", "{detail}, and the patch has no probe")
NO_ANCHOR = Reason("no-anchor", "untested", "{detail}")
PROBE_UNSURE = Reason("probe-unsure", "untested", "its probe cannot tell on {detail}")
TARGET_GONE = Reason("target-gone", "untested", "its {detail} does not exist")
AFFECTED = Reason("affected", "pending", "{copy} has the bug")
AWAITS_PROBE = Reason("awaits-probe", "pending", "{detail}, so its probe decides")
FORCED = Reason("forced", "pending", "{detail} forces it")
PATCHED = Reason("patched", "applied", "patched {detail}")
PROBE_SAW_FAULT = Reason(
    "probe-saw-fault", "applied", "its probe found the faulty code in {detail}"
)
LATE = Reason("late", "applied", "late")
DOES_NOT_LOAD = Reason("does-not-load", "failed", "{file} does not load: {detail}")
HOOK_RAISED = Reason("hook-raised", "failed", "on {detail}")
HIDDEN = Reason("hidden", "failed", "{detail}")
CONFLICT = Reason("conflict", "failed", "it conflicts with {copy}: {detail}")
NOT_EDITABLE = Reason("not-editable", "failed", "{detail}")
BY_CODE = {each.code: each for each in (CONTAINED, NO_ANCHOR, CONFLICT, NOT_EDITABLE)}  # of plans

# A patch in doubt does not count as in force, but its other hooks still run.
_IN_DOUBT = (PROBE_UNSURE, TARGET_GONE)
_ARMED = {AFFECTED, AWAITS_PROBE, FORCED, PATCHED, PROBE_SAW_FAULT, LATE, *_IN_DOUBT}


class Record:
    """The engine reads the attributes, and changes the reason through the methods."""

    declaration: Declaration | None = None
    patch: Changer | None = None  # None unless its file was run
    version: str | None = None
    reason, detail = AFFECTED, ""
    # None unless the patch is selected. No later outcome changes it, so none changes the digest.
    basis: Basis | None = None
    enabled_by = ""  # the setting that turned an opt-in patch on
    leftovers: tuple[str, ...] = ()  # what stays of a failed patch
    plan: Any = None  # `_runtime.plans.Plan`, once its anchors are checked

    def __init__(self, entry: Entry, copy: Copy | None, settings: Settings) -> None:
        self.entry, self.copy, self.settings = entry, copy, settings
        # For each hook whose module has loaded: True if it ran, False if the probe refused.
        self.hook_results: dict[Hook, bool] = {}
        self.ran_edited: list[str] = []  # the modules that have run with its edits

    @property
    def state(self) -> State:
        return self.reason.state

    @property
    def selected(self) -> bool:
        return self.basis is not None

    @property
    def probing(self) -> bool:
        return self.basis in ("probe", "forced")

    @property
    def is_armed(self) -> bool:
        """Whether its hooks and edits act when their modules load."""
        return self.reason in _ARMED

    @property
    def hooks(self) -> list[Hook]:
        return self.patch._hooks if self.patch else []

    @property
    def edit_modules(self) -> list[str]:
        """Every module that it may edit, alternatives included."""
        edits = self.patch._edits if self.patch else ()
        return list({name: 0 for edit in edits for name in edit.modules})

    def waiting_hooks(self) -> list[Hook]:
        return [hook for hook in self.hooks if hook not in self.hook_results]

    def message(self, reason: Reason | None = None, detail: str = "") -> str:
        """For people: the present reason, or one that is foreseen."""
        entry = self.entry
        text = (reason or self.reason).template.format(
            detail=detail if reason else self.detail,
            copy=f"{entry.library} {self.version or 'as installed'}",
            **{"library": entry.library, "id": entry.id, "file": entry.file},
        )
        if self.enabled_by and self.is_armed and not reason and self.reason is not LATE:
            text += f", and {self.enabled_by} names it"
        return "; ".join([text, *self.leftovers])

    def decide(self, reason: Reason, detail: str = "", basis: Basis | None = None) -> Record:
        """The outcome of selection. A patch that is not selected keeps no change of its file."""
        self.reason, self.detail, self.basis = reason, detail, basis
        if self.patch and not basis:
            self.patch._journal.undo()
        return self

    def succeed(self, module: str, late: bool = False) -> None:
        if not self.is_armed:
            if self.patch:  # Another of its hooks failed meanwhile, in a thread or in an import.
                self.patch._journal.undo()
        elif self.reason not in (LATE, *_IN_DOUBT):
            self._change(LATE if late else PROBE_SAW_FAULT if self.probing else PATCHED, module)

    def doubt(self, reason: Reason, detail: str) -> None:
        """It may be needed in one place, and is not in force there. What it did elsewhere stays."""
        if self.is_armed and self.reason not in _IN_DOUBT:
            self._change(reason, detail)

    def stand_down(self, reason: Reason, detail: str = "") -> bool:
        """Undo the patch. True if it has failed just now, which the caller then reports."""
        was_armed = self.is_armed
        if was_armed:
            self.reason = reason  # This comes first, so that no other thread runs one more hook.
        problems = self.patch._journal.undo() if self.patch else []
        if was_armed:
            if self.ran_edited:
                problems.insert(0, f"its edits of {', '.join(self.ran_edited)} cannot be undone")
            if problems and reason.state != "failed":
                reason, detail = NOT_EDITABLE, self.message(reason, detail)
            self.leftovers = tuple(problems)
            self._change(reason, detail)
        return was_armed and reason.state == "failed"

    def fail(self, reason: Reason, detail: str, cause: BaseException | None = None) -> None:
        """A Ctrl-C is the user's, and is raised as it is."""
        has_just_failed = self.stand_down(reason, detail)
        if cause and not isinstance(cause, (Exception, SystemExit)):
            raise cause
        if has_just_failed:
            self.report_failure(cause)

    @property
    def stops_the_import(self) -> bool:
        return self.reason.state == "failed" and bool(
            self.leftovers or self.settings.relies_on(self.entry)
        )

    def report_failure(self, cause: BaseException | None = None) -> None:
        name, text = self.entry.id, self.message()
        if not self.stops_the_import:
            return warn(
                f"patch {name} failed, and is not applied: {text}."
                f" AUTOPATCH_DISABLE={name} silences this."
            )
        has_diff = self.patch and not all(edit.forms for edit in self.patch._edits)
        can_resolve = self.reason is CONFLICT and has_diff
        mend = f"Mend it with `autopatch edit --resolve {name}`" if can_resolve else "Mend it"
        raise AutopatchError(
            f"patch {name} failed: {text}. {mend}, or set AUTOPATCH_DISABLE={name} to run"
            " without it."
        ) from cause

    def _change(self, reason: Reason, detail: str) -> None:
        self.reason, self.detail = reason, detail
        if self.patch:
            self.patch._journal.note_state()
        self.log()

    def log(self, text: str = "") -> None:
        if self.settings.logs:
            log(f"{self.entry.id}: {text or f'{self.state}: {self.message()}'}")
