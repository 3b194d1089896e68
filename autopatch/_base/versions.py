"""PEP 440 versions and specifiers, and the names of distributions.

Importing `packaging` would take more than the engine's whole share of `import jax`. The tests
hold this module to the same answers.
"""

from __future__ import annotations

_PRE_RANKS = {"a": 0, "alpha": 0, "b": 1, "beta": 1, "rc": 2, "c": 2, "pre": 2, "preview": 2}
_DEV_ONLY, _FINAL = (-1, 0), (3, 0)
_DIGITS = "0123456789"
_OPERATORS = ("===", "==", "!=", "<=", ">=", "~=", "<", ">")
# A library's patches name the same few releases again and again.
_versions: dict[str, Version] = {}
_specifiers: dict[str, Specifier] = {}


class Version:
    """A version without its local label: `1.4+cu128` is release 1.4. Order by `key`."""

    __slots__ = ("base", "epoch", "is_final", "is_post", "key", "release", "text")

    def __init__(self, text: str) -> None:
        self.text = text.strip().lower()
        if self.text.replace(".", "").isdecimal() and "" not in (parts := self.text.split(".")):
            self._take(0, tuple(map(int, parts)), None, None, None)  # as nearly all are
            return
        rest = self.text.removeprefix("v").partition("+")[0]
        epoch, _, rest = rest.rpartition("!")
        suffix = rest.lstrip(_DIGITS + ".")
        numbers = rest[: len(rest) - len(suffix)]
        try:
            release = tuple(map(int, (numbers.removesuffix(".") if suffix else numbers).split(".")))
            self._take(int(epoch or 0), release, *_read_suffix(suffix))
        except ValueError:
            raise ValueError(f"{text!r} is not a PEP 440 version") from None

    def _take(
        self,
        epoch: int,
        release: tuple[int, ...],
        pre: tuple[int, int] | None,
        post: int | None,
        dev: int | None,
    ) -> None:
        self.epoch, self.release = epoch, release
        while release and not release[-1]:
            release = release[:-1]
        self.base = (self.epoch, release)
        self.is_final = pre is None and dev is None
        self.is_post = post is not None
        if pre is None:
            pre = _DEV_ONLY if dev is not None and post is None else _FINAL
        self.key = (self.base, pre, -1 if post is None else post, (dev is None, dev or 0))

    def starts_with(self, epoch: int, prefix: tuple[int, ...]) -> bool:
        return self.epoch == epoch and (self.release + (0,) * len(prefix))[: len(prefix)] == prefix

    def as_release(self) -> Version:
        """The release that a dev build or a pre-release leads to."""
        if self.is_final:
            return self
        return Version(f"{self.epoch}!{'.'.join(map(str, self.release))}")


def _read_suffix(suffix: str) -> tuple[tuple[int, int] | None, int | None, int | None]:
    pre = post = dev = None
    while suffix:
        if suffix[0] == "-" and suffix[1:2].isdigit():
            suffix = "post" + suffix[1:]
        suffix = suffix.lstrip("._-")
        after_word = suffix.lstrip("abcdefghijklmnopqrstuvwxyz")
        word = suffix[: len(suffix) - len(after_word)]
        if after_word[1:2].isdigit():
            after_word = after_word.lstrip("._-")
        suffix = after_word.lstrip(_DIGITS)
        number = int(after_word[: len(after_word) - len(suffix)] or 0)
        if word in _PRE_RANKS and (pre, post, dev) == (None, None, None):
            pre = (_PRE_RANKS[word], number)
        elif word in ("post", "rev", "r") and post is None and dev is None:
            post = number
        elif word == "dev" and dev is None:
            dev = number
        else:
            raise ValueError(word)
    return pre, post, dev


def version_of(text: str) -> Version:
    if text not in _versions:
        _versions[text] = Version(text)
    return _versions[text]


def parse(text: str | None) -> Version | None:
    """None for a missing version, or one such as "unknown"."""
    try:
        return version_of(text or "")
    except ValueError:
        return None


class Specifier:
    """Comma-separated clauses such as `>=1.2,<1.5`, all of which must hold."""

    __slots__ = ("_answers", "clauses", "text")

    def __init__(self, text: str) -> None:
        self.text = text
        self._answers: dict[Version, bool] = {}
        self.clauses = [
            _read_clause(clause.strip()) for clause in text.split(",") if clause.strip()
        ]

    def admits(self, version: Version) -> bool:
        """Whether a final release matches."""
        if version not in self._answers:
            holds = True
            for operator, bound in self.clauses:
                holds = holds and _holds(operator, bound, version)
            self._answers[version] = holds
        return self._answers[version]

    def names(self, version: Version) -> bool:
        """Whether `==` spells out exactly this version, which may be a pre-release."""
        return any(
            operator in ("==", "===") and _holds(operator, bound, version)
            for operator, bound in self.clauses
        )

    def excludes(self, version: Version) -> bool:
        """Whether `!=` spells out exactly this version."""
        return any(op == "!=" and bound.key == version.key for op, bound in self.clauses)


def specifier_of(text: str) -> Specifier:
    if text not in _specifiers:
        _specifiers[text] = Specifier(text)
    return _specifiers[text]


def _read_clause(clause: str) -> tuple[str, Version]:
    bound = clause.lstrip("=!<>~")
    operator = clause[: len(clause) - len(bound)]
    if operator in ("==", "!=") and bound.endswith(".*"):
        prefix = version_of(bound[:-2])
        if prefix.is_final and not prefix.is_post and "+" not in bound:
            return operator + "*", prefix
    elif operator in _OPERATORS:
        version = version_of(bound)
        if operator != "~=" or len(version.release) > 1:
            return operator, version
    raise ValueError(f"{clause!r} is not a PEP 440 specifier, such as '>=1.2' or '==1.7'")


def _holds(operator: str, bound: Version, version: Version) -> bool:
    if operator == "===":
        return version.text == bound.text
    if operator in ("==*", "!=*"):
        return version.starts_with(bound.epoch, bound.release) == (operator == "==*")
    if operator == "~=":
        return version.key >= bound.key and version.starts_with(bound.epoch, bound.release[:-1])
    if version.key == bound.key:
        return operator in ("==", "<=", ">=")
    if version.key < bound.key:
        return operator in ("!=", "<", "<=")
    if operator == ">":
        # PEP 440: `>1.7` does not admit 1.7.post1.
        return not (version.base == bound.base and bound.is_final and not bound.is_post)
    return operator in ("!=", ">=")


def normalize(name: str) -> str:
    """A distribution's name in the spelling of PEP 503."""
    name = name.lower().replace("_", "-").replace(".", "-")
    while "--" in name:
        name = name.replace("--", "-")
    return name


def name_matches(pattern: str, name: str) -> bool:
    """Whether a normalized name is the pattern, or starts with what precedes its `*`."""
    pattern = normalize(pattern)
    return name.startswith(pattern[:-1]) if pattern.endswith("*") else name == pattern
