"""What the author of a patch says of it. It never changes, and needs no patch file to run."""

from __future__ import annotations

from .._base.versions import Version, specifier_of, version_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence
    from typing import Any

    from .._base.versions import Specifier

KINDS = ("wrong-result", "crash", "compat")
FIELDS = (
    *("kind", "affects", "tested", "upstream"),
    *("distribution", "requires", "opt_in", "trust_version"),
)


class Declaration:
    """The arguments of `Patch(...)`, checked. `has_probe`: it can judge a copy by its code."""

    kind: str
    affects: list[str]
    tested: str | None
    upstream: str | None
    distribution: str | None
    requires: dict[str, str | Sequence[str]]
    opt_in: bool
    trust_version: bool
    has_probe: bool
    affected: list[Specifier]
    last_tested: Version | None
    required: dict[str, list[Specifier]]

    def __init__(
        self,
        *,
        kind: str,
        affects: str | Sequence[str],
        tested: str | None = None,
        upstream: str | None = None,
        distribution: str | None = None,
        requires: Mapping[str, str | Sequence[str]] | None = None,
        opt_in: bool = False,
        trust_version: bool = True,
        has_probe: bool = False,
    ) -> None:
        if kind not in KINDS:
            raise ValueError(f"kind must be one of {', '.join(KINDS)}, not {kind!r}")
        vars(self).update(
            kind=kind,
            affects=[affects] if isinstance(affects, str) else list(affects),
            tested=tested,
            upstream=upstream or None,
            distribution=distribution,
            requires=dict(requires or ()),
            opt_in=opt_in,
            trust_version=trust_version,
            has_probe=has_probe,
            affected=_specifiers(affects),
            last_tested=None if tested is None else version_of(tested),
            required={name: _specifiers(requires[name]) for name in requires} if requires else {},
        )

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError("a declaration is frozen")

    def replace(self, **changes: Any) -> Declaration:
        return Declaration(**{name: vars(self)[name] for name in (*FIELDS, "has_probe")} | changes)

    def probing(self) -> Declaration:
        """The same, with a probe."""
        copy = object.__new__(Declaration)
        vars(copy).update(vars(self), has_probe=True)
        return copy

    def is_affected(self, version: Version | None) -> bool:
        """Whether `affects` covers a final release, or names any other version."""
        if version is None or not version.is_final:
            return self.names(version)
        for specifier in self.affected:  # noqa: SIM110  (a generator costs thrice as much)
            if specifier.admits(version):
                return True
        return False

    def names(self, version: Version | None) -> bool:
        return version is not None and any(each.names(version) for each in self.affected)

    def is_met(self, distribution: str, version: Version | None) -> bool:
        """A dev build of a required distribution counts as the release that it leads to."""
        return version is not None and any(
            specifier.names(version) or specifier.admits(version.as_release())
            for specifier in self.required[distribution]
        )

    def with_prereleases(self, prereleases: Sequence[str]) -> Declaration:
        """Naming those of these measured pre-releases that lead to an affected release."""
        if not prereleases:
            return self
        covered = [
            f"=={version.text}"
            for version in map(version_of, prereleases)
            if not self.names(version)
            and any(
                each.admits(version.as_release()) and not each.excludes(version)
                for each in self.affected
            )
        ]
        return self.replace(affects=[*self.affects, *covered]) if covered else self


def _specifiers(texts: str | Sequence[str]) -> list[Specifier]:
    return [specifier_of(texts)] if isinstance(texts, str) else list(map(specifier_of, texts))
