"""`Patch.edit`: one replacement in a module's source, with its alternatives for other releases."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping, Sequence

    from .draft import Draft, Source

CHANGED, PRESENT, SKIPPED = "changed", "present", "skipped"
# A shorter text is too likely to be there by chance to overrule a version number.
_TELLING_LENGTH = 8


class Conflict(Exception):
    """An edit or a diff has no certain place in this copy of the library."""


class NoAnchor(Conflict):
    """Where the version can't tell, this means that the edit can't either."""


class Replacement:
    def __init__(
        self,
        module: str,
        old: str,
        new: str,
        within: str | None,
        fixed: str | Sequence[str],
        names: Mapping[str, object] | None,
        when: Callable[..., object] | None,
    ) -> None:
        if not all(isinstance(text, str) for text in (module, old, new)) or not (module and old):
            raise TypeError("edit() takes a module's name, the old text and the new text")
        self.module = module
        self.old = old
        self.new = new
        self.within = within
        self.fixed = fixed
        self.names = dict(names or {})
        self.when = when

    @property
    def place(self) -> str:
        return f"{self.within} of {self.module}" if self.within else self.module

    def apply(self, draft: Draft, probing: bool) -> str:
        source = draft.read(self.module)
        if source is None:
            raise NoAnchor(f"{self.module} has no source file")
        if not source.has(self.within):
            raise NoAnchor(f"{self.module} defines no {self.within}")
        olds = source.find(self.old, self.within)
        if (probing or len(olds) != 1) and self.fixed and source.shows(self.fixed, self.within):
            return PRESENT
        if self._is_present(source, olds, probing):
            return PRESENT
        if len(olds) != 1:
            count = f"occurs {len(olds)} times" if olds else "is not"
            raise NoAnchor(f"its anchor {self.old!r} {count} in {self.place}")
        draft.replace(self.module, olds[0], olds[0] + len(self.old), self.new, self)
        return CHANGED

    def _is_present(self, source: Source, olds: list[int], probing: bool) -> bool:
        if len(self.new.strip()) < (1 if probing or olds else _TELLING_LENGTH):
            return False
        news = source.find(self.new, self.within) if not olds or self.old in self.new else []
        return len(news) == 1 and all(0 <= old - news[0] < len(self.new) for old in olds)


class Edit:
    def __init__(self, optional: bool) -> None:
        self.optional = optional
        self.alternatives: list[Replacement] = []

    def otherwise(
        self,
        module: str,
        old: str,
        new: str,
        within: str | None = None,
        *,
        fixed: str | Sequence[str] = (),
        names: Mapping[str, object] | None = None,
        when: Callable[..., object] | None = None,
    ) -> Edit:
        """Add a form for releases in which no earlier form has its anchor."""
        self.alternatives.append(Replacement(module, old, new, within, fixed, names, when))
        return self

    @property
    def modules(self) -> list[str]:
        return [alternative.module for alternative in self.alternatives]

    def fingerprint(self) -> object:
        forms = [(e.module, e.old, e.new, e.within, e.fixed) for e in self.alternatives]
        return self.optional, forms

    def apply(self, draft: Draft, probing: bool) -> str:
        problems = []
        for alternative in self.alternatives:
            try:
                return alternative.apply(draft, probing)
            except NoAnchor as problem:
                problems.append(str(problem))
        if self.optional:
            return SKIPPED
        raise NoAnchor(", and ".join(dict.fromkeys(problems)))
