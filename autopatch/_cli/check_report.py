"""What `autopatch check` prints for people: by library, worst first, on one screen."""

from __future__ import annotations

import shutil
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable

from .._audit.audit import Audit, Finding, Subject
from .._catalogue import described
from .._patch.declaration import KINDS
from .common import releases
from .terminal import fitted, label

_KIND_WIDTH = max(map(len, KINDS))
_MOST_NOTES = 3


class Report:
    def __init__(self, audit: Audit, is_ignored: Callable[[Finding], bool], in_full: bool) -> None:
        self._audit = audit
        self._is_ignored = is_ignored
        self._in_full = in_full
        self._has_left_out = False

    def print(self, lacking: list[str | None]) -> None:
        subjects = self._worst_first()
        notes, ending = self._notes(), self._scope() + self._ending(lacking)
        listed = [self._listed(subject) for subject in subjects]
        doubts = [self._doubts(subject) for subject in subjects]
        # Besides these: a heading and an "and N more" for each subject, a hint, and the prompt.
        used = len(notes) + len(ending) + sum(map(len, doubts)) + len(subjects) + 2
        room = shutil.get_terminal_size().lines - used
        shares = _shares([len(each) for each in listed], room)
        for subject, findings, share, lines in zip(subjects, listed, shares, doubts, strict=True):
            print(self._fitted(self._heading(subject)))
            shown = findings if self._in_full else findings[:share]
            for finding in shown:
                self._print_finding(finding, finding.entry.id in subject.possible)
            if left_out := len(findings) - len(shown):
                self._has_left_out = True
                if shown:
                    print(f"  and {left_out} more")
            for line in lines:
                print(self._fitted(line))
        for line in notes:
            print(self._fitted(line))
        if self._has_left_out:
            print("--all shows the rest, and the releases without each bug.")
        for line in ending:
            print(line)

    def _fitted(self, text: str, used: int = 0) -> str:
        printable = "".join(each if each.isprintable() else " " for each in text)
        return printable if self._in_full else fitted(text, used)

    def _counted(self, findings: Iterable[Finding]) -> list[Finding]:
        kept = (finding for finding in findings if not self._is_ignored(finding))
        return sorted(kept, key=lambda finding: (KINDS.index(finding.patch.kind), finding.entry.id))

    def _listed(self, subject: Subject) -> list[Finding]:
        return [
            *self._counted(subject.findings.values()),
            *self._counted(subject.possible.values()),
        ]

    def _worst_first(self) -> list[Subject]:
        def harm(subject: Subject) -> list[int]:
            kinds = Counter(each.patch.kind for each in self._counted(subject.findings.values()))
            return [*(-kinds[kind] for kind in KINDS), -len(subject.possible), -len(subject.doubts)]

        subjects = sorted(self._audit.subjects, key=lambda each: (harm(each), each.library))
        libraries = [subject.library for subject in subjects]
        return sorted(subjects, key=lambda subject: libraries.index(subject.library))

    def _heading(self, subject: Subject) -> str:
        found = self._counted(subject.findings.values())
        possible = self._counted(subject.possible.values())
        ignored = len(subject.findings) + len(subject.possible) - len(found) - len(possible)
        parts = []
        if found:
            where = " in every allowed release" if subject.held.is_range else ""
            parts.append(f"{_count(len(found), 'known bug')}{where}")
        if possible:
            more = f"{len(possible)} more in some"
            alone = f"{_count(len(possible), 'known bug')} in some allowed releases"
            parts.append(more if found else alone)
        if ignored:
            parts.append(f"{ignored} ignored")
        summary = ", ".join(parts) or ("undecided" if subject.doubts else "no known bugs")
        version = "" if subject.held.why_unknown else f" {subject.held.text or '(any release)'}"
        places = subject.places if self._in_full else subject.places[:1]
        return f"{subject.library}{version}: {summary} ({', '.join(places)})"

    def _doubts(self, subject: Subject) -> list[str]:
        by_reason = defaultdict(list)
        for patch_id, reason in subject.doubts.items():
            by_reason[reason].append(patch_id)
        if subject.held.why_unknown:
            return [f"  {reason}" for reason in by_reason]
        return [
            f"  no verdict on {', '.join(ids) if self._in_full else _count(len(ids), 'bug')}: {why}"
            for why, ids in by_reason.items()
        ]

    def _print_finding(self, finding: Finding, is_possible: bool) -> None:
        entry, patch, nearest = finding
        remarks = [*["some releases"] * is_possible, *["opt-in"] * patch.opt_in]
        name = f"{entry.id} ({', '.join(remarks)})" if remarks else entry.id
        start, title = f"  {label(patch.kind, _KIND_WIDTH)}  ", described.title(entry.text)
        if not self._in_full:
            print(start + fitted(f"{name}  {title}".rstrip(), _KIND_WIDTH + 4))
            return
        print(start + name)
        if title:
            print(f"      {self._fitted(title)}")
        known = [f"{release} ({side})" for side, release in nearest._asdict().items() if release]
        if known:
            print(f"      nearest release without it: {', '.join(known)}")
        else:
            print(f"      no release without it is on record; it affects {releases(patch)}")

    def _notes(self) -> list[str]:
        audit = self._audit
        shown = audit.skipped if self._in_full else audit.skipped[:_MOST_NOTES]
        notes = [f"skipped {line}" for line in shown]
        if left_out := len(audit.skipped) - len(shown):
            self._has_left_out = True
            notes.append(f"skipped {left_out} more")
        return notes

    def _scope(self) -> list[str]:
        """What was judged and what was not, since silence would read as a clean bill."""
        judged, others = self._audit.judged, self._audit.uncatalogued
        lines = [f"Judged: {', '.join(judged) or 'nothing'}."]
        if others:
            count = _count(len(others), "package")
            lines.append(f"Not judged: {count} without a catalogue: {', '.join(others)}")
        hint = "Most bugs are in no catalogue: see `autopatch fix`."
        return ["", *map(self._fitted, lines), hint]

    def _ending(self, lacking: list[str | None]) -> list[str]:
        bugs = {each.entry.id: each for it in self._audit.subjects for each in self._listed(it)}
        if not bugs:
            return []
        built_in = [each for each in bugs.values() if each.entry.is_built_in]
        opt_in = sum(each.patch.opt_in for each in built_in)
        these = "this bug" if len(bugs) == 1 else f"these {len(bugs)} bugs"
        summary = f"autopatch fixes {len(built_in) - opt_in} of {these}"
        if opt_in:
            summary += f", and {opt_in} more if you opt in"
        if others := len(bugs) - len(built_in):
            summary += f"; your own catalogues have patches for {others}"
        if not built_in:
            summary = f"Your own catalogues have patches for {these}"
        if not lacking:
            return [f"{summary}.", "It is installed: `autopatch status` shows what is in force."]
        from .check_install import install_command

        commands = (f"  {install_command(python)}" for python in lacking)
        return [f"{summary}.", "Install it beside them:", *commands]


def _shares(lengths: list[int], room: int) -> list[int]:
    """How many bugs of each subject to list. A list that is cut takes one more line to say so."""
    shares = [0] * len(lengths)
    for count in range(1, max(lengths, default=0) + 1):
        for index, length in enumerate(lengths):
            wanted = length if count == length - 1 else min(count, length)
            trial = [*shares[:index], wanted, *shares[index + 1 :]]
            lines = sum(n + (0 < n < total) for n, total in zip(trial, lengths, strict=True))
            if lines <= max(room, 2):
                shares = trial
    return shares


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"
