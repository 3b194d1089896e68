"""What the engine says on stderr. Saying it never fails the program."""

import os
import sys

_STDERR_IS_CLOSED = (AttributeError, OSError, ValueError)


class AutopatchError(RuntimeError):
    """A patch is not in force, and `AUTOPATCH_STRICT` or `require` demands it.

    Not an ImportError, which the optional imports of most libraries would swallow.
    """

    __module__ = "autopatch"


class AutopatchWarning(RuntimeWarning):
    """A patch failed, or the lock does not match. The import goes on."""

    __module__ = "autopatch"


class CannotTell(Exception):
    """Raised by a probe that sees neither the fault nor its fix. The patch is then `untested`."""

    __module__ = "autopatch"


def describe(error: BaseException) -> str:
    try:
        text = " ".join(str(error).split())
    except Exception:
        text = "<unprintable>"
    return f"{type(error).__name__}: {text}" if text else type(error).__name__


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
            # No registry and no source line: neither would tell the user anything.
            warnings.warn_explicit(warning, AutopatchWarning, "<autopatch>", 0, "autopatch")
        except AutopatchWarning:  # -W error
            warnings.showwarning(warning, AutopatchWarning, "<autopatch>", 0)
    except _STDERR_IS_CLOSED:
        return


def insist(message: str) -> None:
    """Like `warn`, but on stderr whatever the filters. A program that collects warnings gets it."""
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
