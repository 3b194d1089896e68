"""What the author of a patch says of it: the arguments of `Patch(...)`, checked and frozen."""

from __future__ import annotations

from .._base.versions import specifier_of, version_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence
    from typing import Any

    from .._base.versions import Specifier, Version

KINDS = ("security", "wrong-result", "crash", "compat")  # worst first


class Declaration:
    """`has_probe` says that the patch can judge a copy's code, by a probe, an anchor or a diff."""

    kind: str
    affects: list[str]
    tested: str | None
    upstream: str | None
    distribution: str | None
    requires: dict[str, str | Sequence[str]]
    opt_in: bool
    trust_version: bool
    has_probe: bool
    # The same, parsed.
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
        arguments = vars(self) | changes
        del arguments["affected"], arguments["last_tested"], arguments["required"]
        return Declaration(**arguments)

    def is_affected(self, version: Version | None) -> bool:
        """Whether `affects` covers a final release, or names any other version with `==`."""
        if version is None or not version.is_final:
            return self.names(version)
        for specifier in self.affected:  # noqa: SIM110  (a generator costs three times as much)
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
        """Add to `affects` each of these pre-releases that leads to an affected release."""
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
