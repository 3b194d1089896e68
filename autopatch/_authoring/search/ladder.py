"""Which releases to compare with: a few at growing distances, and later those between them."""

from __future__ import annotations

from ..._base.versions import parse
from ..sources import Folder, Index, Unavailable
from .comparison import Release

# The series, counted from the installed one, whose last release is compared.
_LATER, _EARLIER = (0, 1, 2, 3, 5, 8, 16), (0, 1, 2, 4)


class Ladder:
    """One release that was given."""

    problem: Unavailable | None = None

    def __init__(self, release: Release) -> None:
        self._only = release

    def rungs(self) -> list[Release]:
        return [self._only]

    def labels_up_to(self, label: str) -> list[str]:
        return [label]

    def release(self, label: str) -> Release:
        return self._only


class IndexLadder(Ladder):
    """The releases on one side of the installed one, nearest first."""

    def __init__(self, index: Index, is_earlier: bool) -> None:
        self.index, self.is_earlier = index, is_earlier

    def _labels(self) -> list[str]:
        target = self.index.target
        if not (own := parse(target.version)):
            raise Unavailable(f"no metadata gives the version of {target.library}; use --from")
        if self.is_earlier:
            return [each.text for each in reversed(self.index.versions) if each.key < own.key]
        return [each.text for each in self.index.versions if each.key > own.key]

    def rungs(self) -> list[Release]:
        try:
            labels = self._labels()
        except Unavailable as error:
            self.problem, labels = error, []
        ascending = labels[:: -1 if self.is_earlier else 1]
        lasts = [*{tuple(label.split(".")[:2]): label for label in ascending}.values()]
        lasts.sort(key=labels.index)
        chosen = {lasts[n] for n in (_EARLIER if self.is_earlier else _LATER) if n < len(lasts)}
        # The release just before is the likeliest to differ in nothing but a regression.
        chosen.update(labels[:1] if self.is_earlier else labels[-1:])
        return [found for label in labels if label in chosen and (found := self._fetched(label))]

    def labels_up_to(self, label: str) -> list[str]:
        return self._labels()[: self._labels().index(label) + 1]

    def release(self, label: str) -> Release:
        """One that cannot be had looks like a release without any file."""
        return self._fetched(label) or Folder(self.index.scratch / "nothing", label)

    def _fetched(self, label: str) -> Folder | None:
        try:
            return self.index.release(label)
        except Unavailable as error:
            self.problem = error
            self.index.say(f"  {self.index.name} {label} cannot be had")
            return None
