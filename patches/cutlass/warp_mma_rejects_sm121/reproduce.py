"""Make a warp-level FP4 MMA operation for sm_121a.

Wrong: OpError about the architecture.
Right: the operation is made.
"""

import reproduce_harness as harness

from autopatch.reproducer import run

cutlass, cute = harness.import_cutlass("sm_121a")


def check():
    try:
        cute.nvgpu.warp.MmaMXF4NVF4Op(cutlass.Float4E2M1FN, cutlass.Float32, cutlass.Float8E4M3FN)
    except Exception as error:
        if "expects arch" not in str(error):
            raise
        return "got OpError for sm_121a, expected an operation"
    return None


if __name__ == "__main__":
    run(check)
