"""dcp.load puts the values of a dictionary with integer keys under new keys that are strings.

Right: the values come back under their keys, and the dictionary can be saved again.
"""

import tempfile

from autopatch.reproducer import run


def find_fault():
    import torch.distributed.checkpoint as dcp

    resumed = {"seen": {0: 0, 1: 0}}
    with tempfile.TemporaryDirectory() as first, tempfile.TemporaryDirectory() as second:
        dcp.save({"seen": {0: 30, 1: 60}}, checkpoint_id=first)
        dcp.load(resumed, checkpoint_id=first)
        if resumed["seen"] != {0: 30, 1: 60}:
            return f"saved {{0: 30, 1: 60}}, and loaded {resumed['seen']}"
        dcp.save(resumed, checkpoint_id=second)


if __name__ == "__main__":
    run(find_fault)
