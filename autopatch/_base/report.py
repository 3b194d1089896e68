"""The project's exceptions, and what the engine says on stderr. Saying it never raises."""

import os
import sys

_STDERR_IS_CLOSED = (AttributeError, OSError, ValueError)


class AutopatchError(RuntimeError):
    """A patch that the program relies on is not in force.

    It is not an ImportError, which the optional imports of most libraries would swallow.
    """

    __module__ = "autopatch"


class AutopatchWarning(RuntimeWarning):
    """A patch failed and was undone, or a setting is wrong. The import goes on."""

    __module__ = "autopatch"


class CannotTell(Exception):
    """Raised by a probe that sees neither the fault nor its fix. The patch is then `untested`."""

    __module__ = "autopatch"


class Conflict(Exception):
    """An edit or a diff has no certain place in this copy of the library."""


class UsageError(Exception):
    """A command refuses: it prints the message as one line, then any details, and exits with 2."""


def describe(error: BaseException) -> str:
    try:
        text = " ".join(str(error).split())
    except Exception:
        text = "<unprintable>"
    return f"{type(error).__name__}: {text}" if text else type(error).__name__


def first_few(items: "list[str]", separator: str = ", ", most: int = 8) -> str:
    rest = len(items) - most
    return separator.join(items[:most]) + (f" and {rest} more" if rest > 0 else "")


def log(message: str) -> None:
    try:
        sys.stderr.write(f"autopatch[{os.getpid()}]: {message}\n")
    except _STDERR_IS_CLOSED:
        return


def warn(message: str) -> None:
    import warnings

    warning = AutopatchWarning(f"autopatch: {message}")
    try:
        try:
            # The warning gets no registry and no source line: neither would tell the user anything.
            warnings.warn_explicit(warning, AutopatchWarning, "<autopatch>", 0, "autopatch")
        except AutopatchWarning:  # -W error
            warnings.showwarning(warning, AutopatchWarning, "<autopatch>", 0)
    except _STDERR_IS_CLOSED:
        return


def warn_despite_filters(message: str) -> None:
    """Write the warning to stderr. A program that collects warnings gets it too."""
    import warnings

    show = getattr(warnings, "_showwarnmsg_impl", None)
    is_collected = getattr(show, "__name__", "") != "_showwarnmsg_impl" or (
        warnings.showwarning is not getattr(warnings, "_showwarning_orig", None)
    )
    if is_collected:
        warn(message)
    try:
        sys.stderr.write(f"<autopatch>:0: AutopatchWarning: autopatch: {message}\n")
    except _STDERR_IS_CLOSED:
        return
