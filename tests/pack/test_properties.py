"""Seeded properties of the fatbin parser, and of whole runs on corrupted samples."""

import random
from io import BytesIO
from unittest import mock

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pack.support import LZ4, MAGIC, SAMPLE, ZSTD, container, entry, ptx_entry, tree

from autopatch.pack import fatbin
from autopatch.pack.errors import PackError

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=100)

# The offset and length of each container.
LAYOUTS = {
    "kernels.dll": [
        (0x600, 3880),
        (0x1530, 1120),
        (0x19B8, 3320),
        (0x26B8, 1056),
        (0x2AE0, 528),
        (0x2CF8, 1408),
    ],
    "kernels-zstd.dll": [
        (0x600, 3608),
        (0x1420, 848),
        (0x1778, 920),
        (0x1B18, 440),
        (0x1CD8, 1120),
    ],
}


def containers(data):
    return [found.data for found in fatbin.find_containers(BytesIO(data), len(data))]


def texts(data):
    return [[ptx.text() for ptx in fatbin.ptx_entries(found)] for found in containers(data)]


def corrupted(data, starts, rng):
    """A few bytes changed, mostly in the headers that follow `starts`."""
    changed = bytearray(data)
    for _ in range(rng.randint(1, 4)):
        position = rng.choice(starts) + rng.randrange(rng.choice([96, 440]))
        changed[position] = rng.choice([0, 0xFF, rng.randrange(256)])
    return bytes(changed)


@pytest.mark.parametrize(
    ("flags", "payload", "size", "text"),
    [
        (LZ4, "2f6162 0200 05 5078797a0a00", 31, b"ab" * 13 + b"xyz\n"),
        (ZSTD, "28b52ffd 200e 710000 2e76657273696f6e20392e300a00", 14, b".version 9.0\n"),
    ],
)
def test_known_payloads_decode(flags, payload, size, text):
    built = container(entry(bytes.fromhex(payload), flags=flags, uncompressed=size))
    assert texts(built) == [[text]]


runs = st.lists(st.tuples(st.binary(max_size=20), st.integers(1, 40)), max_size=4)
ptx = runs.map(lambda parts: b"".join(part * count for part, count in parts))
gaps = st.binary(max_size=40).map(lambda gap: gap.replace(MAGIC, b"") + MAGIC + b"\2")


@seeded
@given(
    st.lists(st.tuples(gaps, st.lists(st.tuples(ptx, st.sampled_from([0, LZ4, ZSTD]))))),
    st.integers(8, 200),
)
def test_built_containers_read_back_at_any_alignment_and_window(library, window):
    lookalike = entry(container(ptx_entry()), kind=2)
    data = b"".join(
        gap + container(lookalike, *(ptx_entry(text, flags) for text, flags in entries))
        for gap, entries in library
    )
    with mock.patch.object(fatbin, "WINDOW_BYTES", window):
        assert texts(data) == [
            [text.rstrip(b"\0") for text, _ in entries] for _, entries in library
        ]


@pytest.mark.parametrize("name", LAYOUTS)
def test_every_truncation_is_refused_or_keeps_the_whole_containers(name):
    data = (SAMPLE / name).read_bytes()
    for size in range(len(data) + 1):
        if any(start + 20 <= size < start + length for start, length in LAYOUTS[name]):
            with pytest.raises(PackError, match="cut short"):
                containers(data[:size])
        else:
            whole = [data[at : at + length] for at, length in LAYOUTS[name] if at + length <= size]
            assert containers(data[:size]) == whole


@pytest.mark.parametrize("name", LAYOUTS)
def test_corruption_is_refused_or_spares_the_other_containers(name):
    data = (SAMPLE / name).read_bytes()
    original = texts(data)
    rng = random.Random(name)
    refused = 0
    for _ in range(2000):
        index = rng.randrange(len(original))
        try:
            found = texts(corrupted(data, [LAYOUTS[name][index][0]], rng))
        except PackError:
            refused += 1
        else:
            assert found[:index] == original[:index]
    assert 200 < refused < 1800


@pytest.mark.parametrize("argument", ["library", "database"])
def test_a_run_on_corrupted_input_packs_or_fails_cleanly(work, argument):
    path = getattr(work, argument)
    data = path.read_bytes()
    in_library = [start for start, _ in LAYOUTS["kernels.dll"]]
    starts = in_library if argument == "library" else range(0, len(data) - 440, 256)
    rng = random.Random(argument)
    before = work.put_earlier_pack()
    statuses = set()
    for _ in range(150):
        path.write_bytes(corrupted(data, starts, rng))
        result = work.run()
        statuses.add(result.status)
        if result.status:
            assert result.stderr.count("\n") == 1
            assert tree(work.out) == before
        before = tree(work.out)
    assert statuses == {0, 1}
