"""In offline mode, loading a cached tokenizer with a large vocabulary raises.

Right: it loads. The cache is made here, and offline mode stops any request.
"""

import json
import os
import tempfile
from pathlib import Path
from unittest import mock

from reproduce_support import tokenizer

from autopatch.reproducer import run


def find_fault():
    from transformers import PreTrainedTokenizerFast

    with (
        tempfile.TemporaryDirectory() as cache,
        mock.patch.dict(os.environ, HF_HUB_OFFLINE="1"),
        # The libraries read the variable when they are imported, which may have happened.
        mock.patch("huggingface_hub.constants.HF_HUB_OFFLINE", True),
        mock.patch("transformers.utils.hub._is_offline_mode", True, create=True),
    ):
        repository, commit = Path(cache, "models--nobody--nothing"), "0" * 40
        snapshot = repository / "snapshots" / commit
        tokenizer(100_001).save_pretrained(snapshot)
        config = {"model_type": "llama", "transformers_version": "4.50.0"}
        (snapshot / "config.json").write_text(json.dumps(config))
        (repository / "refs").mkdir()
        (repository / "refs/main").write_text(commit)
        try:
            loaded = PreTrainedTokenizerFast.from_pretrained("nobody/nothing", cache_dir=cache)
        except (ConnectionError, FileNotFoundError) as error:
            return f"it raised {type(error).__name__}, though every file is cached"
    if loaded("w7 w9")["input_ids"] != [7, 9]:
        return f"got {loaded('w7 w9')}"


if __name__ == "__main__":
    run(find_fault)
