"""A library cut short in the inductor cache makes every later job that needs it fail.

Right: after a job was killed while linking, the next one builds the library again.
"""

import multiprocessing
import pathlib

from reproduce_support import empty_compile_cache

from autopatch.reproducer import run

SOURCE = 'extern "C" int answer() { return 42; }'


def answer():
    from torch._inductor.codecache import CppCodeCache

    return CppCodeCache.load(SOURCE).answer()


def find_fault():
    with empty_compile_cache() as cache:
        import torch._inductor.codecache  # noqa: F401  Once, before the fork.

        first = multiprocessing.get_context("fork").Process(target=answer)
        first.start()
        first.join()
        libraries = list(pathlib.Path(cache).rglob("*.so"))
        if first.exitcode or not libraries:
            raise RuntimeError("no library was built")
        for library in libraries:
            library.write_bytes(library.read_bytes()[:40])
        try:
            got = answer()
        except OSError as error:
            return f"the next job does not rebuild the library: {str(error)[-40:]}"
        if got != 42:
            return f"the rebuilt library returns {got}"


if __name__ == "__main__":
    run(find_fault)
