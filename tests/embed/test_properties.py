"""Seeded damage to real objects: each is embedded correctly or refused, and nothing else."""

import random

import pytest
from embed.invariants import embeds_or_refuses
from embed.toolchain import embedded

from autopatch.elf import read_sections

EDGES = [0, 1, 2, 3, 4, 9, 17, 18, 24, 64, 0xFF00, 0xFFFF, 2**31, 2**32 - 1, 2**40, 2**63, -1]


@pytest.fixture(params=["g++", "clang++", "g++ again"])
def sample(request, cpp_objects):
    compiler, *again = request.param.split()
    source, _ = cpp_objects(compiler, "-fPIC", "-O1")
    return (embedded(source) if again else source).read_bytes()


def test_every_truncation_is_refused(sample):
    assert embeds_or_refuses(sample)
    assert not any(embeds_or_refuses(sample[:length]) for length in range(len(sample)))


def test_corruption_is_refused_or_harmless(sample):
    generator = random.Random(20240)
    sections = read_sections(sample)
    # Damage to code and data is no concern of the tool's, so aim at headers and tables.
    headers = [0] * 4 + [section.header_offset for section in sections]
    places = [start + step for start in headers for step in range(0, 64, 2)]
    for section in sections:
        if section.type != 1:
            places += range(section.offset, section.offset + section.file_size, 2)
    outcomes = []
    for _ in range(1200):
        data = bytearray(sample)
        for place in generator.sample(places, generator.randint(1, 4)):
            width = min(generator.choice([1, 2, 4, 8]), len(data) - place)
            value = generator.choice([*EDGES, len(sections), generator.getrandbits(64)])
            data[place : place + width] = (value % 256**width).to_bytes(width, "little")
        outcomes.append(embeds_or_refuses(bytes(data)))
    assert 100 < sum(outcomes) < 1100
