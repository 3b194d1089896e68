"""Fuzzes the ELF reader and the embedder. Needs atheris, and a folder of small objects as seeds:

PYTHONPATH=tests python tests/embed/fuzz_elf.py FOLDER -max_total_time=180 -max_len=8192
"""

import sys

import atheris

with atheris.instrument_imports(include=["autopatch"]):
    from embed.invariants import embeds_or_refuses


def one_input(data):
    embeds_or_refuses(data)


if __name__ == "__main__":
    atheris.Setup(sys.argv, one_input)
    atheris.Fuzz()
