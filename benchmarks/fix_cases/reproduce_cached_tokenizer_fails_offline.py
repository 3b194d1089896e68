"""In offline mode, a cached tokenizer with a large vocabulary fails to load by its name.

Right: it loads from the cache. The cache is made here, and offline mode stops any request.
"""

import os
import pathlib
import tempfile

from autopatch.reproducer import run

os.environ["CUDA_VISIBLE_DEVICES"] = ""
os.environ["HF_HUB_OFFLINE"] = "1"


def find_fault():
    from tokenizers import Tokenizer, models, pre_tokenizers
    from transformers import PreTrainedTokenizerFast

    core = Tokenizer(models.WordLevel({f"w{i}": i for i in range(100_500)}, unk_token="w0"))
    core.pre_tokenizer = pre_tokenizers.Whitespace()
    with tempfile.TemporaryDirectory() as cache:
        repo, commit = pathlib.Path(cache, "models--nobody--tiny"), "1" * 40
        PreTrainedTokenizerFast(tokenizer_object=core).save_pretrained(repo / "snapshots" / commit)
        (repo / "snapshots" / commit / "config.json").write_text('{"model_type": "llama"}')
        (repo / "refs").mkdir()
        (repo / "refs" / "main").write_text(commit)
        try:
            loaded = PreTrainedTokenizerFast.from_pretrained("nobody/tiny", cache_dir=cache)
        except Exception as exc:
            if type(exc).__name__ != "OfflineModeIsEnabled":
                raise
            return "from_pretrained raised OfflineModeIsEnabled, though every file is cached"
    if loaded("w7 w9")["input_ids"] != [7, 9]:
        return f"got {loaded('w7 w9')}"


if __name__ == "__main__":
    run(find_fault)
