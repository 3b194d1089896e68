"""Small builds with an image, each in a folder of its own."""

import os
import random
import sys

# ninja is often installed in an environment that has not been activated.
os.environ["PATH"] = os.pathsep.join([os.path.dirname(sys.executable), *os.get_exec_path()])

IMAGE = b"\x7fELF" + random.Random(0).randbytes(60)
OPTIONS = {"extra_cflags": ["-O0"]}
