"""One small project, as uv and Poetry locked it (less the files' URLs), saved in every way."""

import random
from pathlib import Path

import pytest

SAMPLES = sorted(Path(__file__).with_name("samples").iterdir())
each_sample = pytest.mark.parametrize("sample", SAMPLES, ids=lambda path: path.name)


@pytest.fixture(autouse=True)
def jax_bug(check):
    check.patch("jax.bug", distribution="jax", affects=">=0.5")


@each_sample
@pytest.mark.parametrize(
    ("encoding", "mark", "newline"),
    [
        ("utf-8", "", "\n"),
        ("utf-8", "\ufeff", "\r\n"),
        ("cp1252", "", "\r"),
        ("utf-16-le", "\ufeff", "\r\n"),
        ("utf-16-be", "\ufeff", "\n"),
        ("utf-16-le", "", "\r\n"),
        ("utf-16-be", "", "\n"),
        ("utf-32-le", "\ufeff", "\n"),
    ],
)
def test_every_format_reads_alike_in_any_encoding_and_under_any_name(
    check, sample, encoding, mark, newline
):
    text = f"{mark}# Zoë's pins\n{sample.read_text()}".replace("\n", newline)
    assert check.verdict(text.encode(encoding), "download (1)") == "0.6.2 0.7.2"


@each_sample
def test_corruption_gives_a_result_or_an_error(check, sample):
    rng = random.Random(sample.name)
    statuses = set()
    for _ in range(25):
        data = bytearray(sample.read_bytes())
        start = rng.randrange(len(data))
        junk = bytes(rng.choices(b"\0\xff\n\\\"'[]{}=#-@;./ 1a", k=rng.randrange(3)))
        data[start : start + rng.choice([0, 1, 20, len(data)])] = junk
        status, _, stderr = check.run(bytes(data), sample.stem)
        assert bool(stderr) == (status == 2)
        statuses.add(status)
    assert {2} < statuses <= {0, 1, 2}
