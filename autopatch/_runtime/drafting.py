"""Applying the edits of several patches to a library's text, each patch whole or not at all."""

from __future__ import annotations

from .._base.report import describe
from .._patch.draft import Draft
from .._patch.edits import CHANGED, PRESENT, Conflict, NoAnchor

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .._patch.draft import Source
    from .._select.record import Record


class Drafting:
    """Each patch sees the text that those before it have left."""

    def __init__(self, records: tuple[Record, ...]) -> None:
        self.records = records
        # Compiling is slow, so at first only the final text of each module is compiled.
        self._draft(compile_each=False)
        try:
            for source in self.sources.values():
                if source.marks:
                    source.code()
        except (SyntaxError, ValueError, RecursionError):
            self._draft(compile_each=True)

    def _draft(self, compile_each: bool) -> None:
        self.sources: dict[str, Source] = {}
        self.modules: dict[Record, list[str]] = {}  # that each patch changes
        self.refusals: dict[Record, tuple[str, str]] = {}  # the state and reason of the others
        for record in self.records:
            assert record.copy
            draft = Draft(self.sources, record.entry.library, record.copy.roots, record)
            try:
                refusal = _apply(record, draft)
                if compile_each:
                    draft.compile()
            except NoAnchor as problem:
                refusal = (
                    "untested" if record.probing else "failed",
                    f"{problem}{self._rivals(record)}",
                )
            except Conflict as conflict:
                refusal = (
                    "failed",
                    f"it conflicts with {_copy_name(record)}: {conflict}{self._rivals(record)}",
                )
            except (OSError, SyntaxError, ValueError, RecursionError) as error:
                refusal = ("failed", f"the source cannot be read: {describe(error)}")
            if refusal:
                self.refusals[record] = refusal
            else:
                self.modules[record] = list(draft.changed)
                self.sources.update(draft.changed)

    def _rivals(self, record: Record) -> str:
        wanted = set(record.edit_modules)
        ids = [other.entry.id for other, modules in self.modules.items() if wanted & set(modules)]
        return f", after the edits of {', '.join(ids)}" if ids else ""


def _apply(record: Record, draft: Draft) -> tuple[str, str] | None:
    assert record.patch
    results = [edit.apply(draft, record.probing) for edit in record.patch._edits]
    if early := [module for module in draft.changed if module in record.loaded_too_early]:
        return "failed", f"{early[0]} was imported before autopatch could edit it"
    if CHANGED in results:
        return None
    if PRESENT in results:
        advice = "" if record.entry.is_built_in else ", so the patch can be deleted"
        return "unaffected", f"{_copy_name(record)} already contains it{advice}"
    # All its edits are optional, and none has its anchor.
    if record.hooks and (record.patch._probe or not record.probing):
        return None
    return "untested", f"{_copy_name(record)} has none of its anchors"


def _copy_name(record: Record) -> str:
    return f"{record.entry.library} {record.version or 'as installed'}"
