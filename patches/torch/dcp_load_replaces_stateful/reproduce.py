"""After dcp.load, saving the same dictionary again writes the state from the time of the load.

Right: a resumed run's later checkpoints hold its later state.
"""

import tempfile

from autopatch.reproducer import run


class Progress:
    step = 0

    def state_dict(self):
        return {"step": self.step}

    def load_state_dict(self, state):
        self.step = state["step"]


def find_fault():
    import torch.distributed.checkpoint as dcp

    progress, restored = Progress(), Progress()
    state = {"progress": progress}
    with tempfile.TemporaryDirectory() as first, tempfile.TemporaryDirectory() as second:
        dcp.save(state, checkpoint_id=first)
        dcp.load(state, checkpoint_id=first)
        progress.step = 500
        dcp.save(state, checkpoint_id=second)
        dcp.load({"progress": restored}, checkpoint_id=second)
    if restored.step != 500:
        return f"saved at step 500, the checkpoint holds step {restored.step}"


if __name__ == "__main__":
    run(find_fault)
