"""The packages that shell commands install, as in a Dockerfile. Nothing is run or expanded."""

from __future__ import annotations

import contextlib
import json
import os
import re
import shlex
from collections.abc import Iterator
from itertools import pairwise

from .._base.versions import normalize
from . import conda
from .model import NAME, Dependency, PinError, Project, Text
from .requirement import IS_A_VARIABLE, add_location, add_requirement
from .requirements_file import RequirementsReader

_DOCKERFILE = re.compile(
    r"(?:[ \t]*(?:#.*|ARG\s.*)?\n)*[ \t]*FROM\s+(?:--|\S+(?:\s+AS\s+\S+)?\s*$)", re.I | re.M
)
_MAY_INSTALL = re.compile(r"\b(?:install|add|create)\b")
_PIP = re.compile(r"(?:-m)?pip[\d.]*|\$\{?\w*PIP\w*\}?")
_CONDA = re.compile(r"conda|mamba|micromamba")
_VARIABLE = re.compile(r"\$\(.*?\)|`.*?`|\$(?=\w)\w+|\$\{.*?\}|\{.*?\}")
_INCLUDES = ("-r", "--requirement", "--requirements", "-c", "--constraint", "--constraints")
# The options of pip, uv and conda whose next word is no package.
_WITH_A_VALUE = re.compile(
    r"-[Cfinpt]|--(?:[\w-]*(?:index(?:-url|-strategy)?|links|binary|dir|host|cert|options?|settings?)"
    r"|target|prefix|root(?:-user-action)?|src|platform|python(?:-version|-platform)?|name|channel"
    r"|upgrade-(?:strategy|package)|progress-bar|proxy|retries|timeout|log|report|use-\w+ure|group"
    r"|all-releases|only-final|exclude-newer|torch-backend|link-mode|prerelease|extra|optional"
    r"|use-deprecated|implementation|abi|exists-action|uploaded-prior-to|solver|root-prefix)"
)
_WITHOUT_A_VALUE = re.compile(r"--(?:no-(?:index|cache-dir)|prefer-binary)")


def is_dockerfile(path: str, text: str) -> bool:
    name = os.path.basename(path).lower()
    is_named_so = not {"dockerfile", "containerfile"}.isdisjoint(name.split("."))
    return is_named_so or bool(_DOCKERFILE.match(text))


def read_dockerfile(project: Project, path: str, text: str) -> None:
    project.partly_read.append(Text(path, text))
    for number, line in logical_lines(text):
        if exec_form := re.fullmatch(r"\s*RUN\s+(?:--\S+\s+)*(\[.*\])\s*", line, re.I):
            with contextlib.suppress(ValueError, TypeError):  # Docker then gives it to a shell.
                line = shlex.join(json.loads(exec_form[1]))
        read_line(project, line, path, f"{path}:{number}")


def logical_lines(text: str) -> Iterator[tuple[int, str]]:
    """Each with the number of its first line. A comment does not end a continued line."""
    start, parts = 0, list[str]()
    for number, line in enumerate([*text.split("\n"), ""], 1):
        if not line.lstrip().startswith("#"):
            start = start if parts else number
            parts.append(line.rstrip().removesuffix("\\"))
            if not line.rstrip().endswith("\\"):
                yield start, "".join(parts)
                parts = []


def read_line(project: Project, line: str, path: str, place: str, group: str = "") -> None:
    for words in _commands(line) if _MAY_INSTALL.search(line) else ():
        for index, (word, following) in enumerate(pairwise(words)):
            program, rest = word.rpartition("/")[2], words[index + 1 :]
            is_conda = bool(_CONDA.fullmatch(program)) and following in ("install", "create")
            if program in ("echo", "printf"):
                break
            if re.fullmatch(r"-l?c", word) and " " in following:
                read_line(project, following, path, place, group)
            elif is_conda or (program, following) == ("uv", "add"):
                _add_arguments(project, rest[1:], path, place, group, is_conda)
                break
            elif _PIP.fullmatch(program) and "install" in rest:
                _add_arguments(project, rest[rest.index("install") + 1 :], path, place, group)
                break


def _commands(line: str) -> list[list[str]]:
    """The words of each, without redirections. A variable or a substitution stays in its word."""
    lexer = shlex.shlex(re.sub(r"\$\([^()]*\)|`[^`]*`", "${}", line), None, True, True)
    lexer.whitespace_split, lexer.commenters = True, ""
    commands: list[list[str]] = [[]]
    with contextlib.suppress(ValueError):  # An open quote: the rest is searched for mentions.
        for word in lexer:
            if word.startswith("#"):
                break
            if re.fullmatch(r"&?[<>]+&?", word):
                next(lexer, None)
                commands[-1][-1:] = [each for each in commands[-1][-1:] if not each.isdigit()]
            elif re.fullmatch(r"[;&|()]+", word):
                commands.append([])
            else:
                commands[-1].append(word)
    return commands


def _add_arguments(
    project: Project, words: list[str], path: str, place: str, group: str, is_conda: bool = False
) -> None:
    arguments = iter(words)
    for word in arguments:
        split = re.fullmatch(r"(--[\w-]+)=(.*)|(-[rce])(.+)", word)
        option, value = (split[1] or split[3], split[2] or split[4]) if split else (word, "")
        try:
            if option in (("--file",) if is_conda else _INCLUDES):
                _include(project, value or next(arguments, ""), path, place, group, is_conda)
            elif option in ("-e", "--editable"):
                add_location(project, value or next(arguments, ""), place, group)
            elif word == "-c" or (
                _WITH_A_VALUE.fullmatch(word) and not _WITHOUT_A_VALUE.match(word)
            ):
                next(arguments, None)
            elif not word.startswith("-"):
                _add_package(project, word, place, group, is_conda)
        except PinError:
            project.skip(place, word, "it is no requirement that can be read without running it")


def _add_package(project: Project, word: str, place: str, group: str, is_conda: bool) -> None:
    if not _VARIABLE.search(word):
        if is_conda:
            project.dependencies.append(conda.from_spec(word, place))
        else:
            add_requirement(project, word, place, group)
    elif named := re.match(rf"({NAME})(?:\[[^]]*\])?\s*[<>=!~$]", word):
        project.dependencies.append(Dependency(normalize(named[1]), place, why=IS_A_VARIABLE))
    else:
        project.skip(place, word, "variables are not expanded")


def _include(
    project: Project, target: str, path: str, place: str, group: str, is_conda: bool
) -> None:
    """The command runs somewhere else, so only a file that lies beside this one is followed."""
    if (
        not is_conda
        and not os.path.isabs(target)
        and os.path.isfile(os.path.join(os.path.dirname(path), target))
    ):
        RequirementsReader(project, group).include(target, path, place)
    else:
        project.skip(place, target, "name that file to check it")
