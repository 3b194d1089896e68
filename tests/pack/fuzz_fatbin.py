"""Coverage-guided fuzzing of the fatbin parser. Needs atheris.

    python tests/pack/fuzz_fatbin.py CORPUS -max_total_time=180

An empty or missing CORPUS folder is seeded with the containers of the samples.
"""

import sys
from io import BytesIO
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["autopatch"]):
    from autopatch.pack import fatbin
    from autopatch.pack.errors import PackError


def parse(data):
    try:
        for container in fatbin.find_containers(BytesIO(data), len(data)):
            assert data[container.offset :].startswith(container.data)
            for entry in fatbin.ptx_entries(container.data):
                assert len(entry.text()) <= max(len(entry.payload), entry.uncompressed_size)
    except PackError as error:
        assert "\n" not in str(error)


def seed(corpus):
    corpus.mkdir(exist_ok=True)
    if not any(corpus.iterdir()):
        for library in Path(__file__).with_name("sample").glob("*.dll"):
            with library.open("rb") as file:
                for container in fatbin.find_containers(file, library.stat().st_size):
                    (corpus / f"{library.stem}-{container.number}").write_bytes(container.data)


if __name__ == "__main__":
    seed(Path(sys.argv[1]))
    fatbin.WINDOW_BYTES = 256  # Small, so that short inputs cross windows.
    atheris.Setup(sys.argv, parse)
    atheris.Fuzz()
