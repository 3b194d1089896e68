"""In offline mode, a cached tokenizer with a large vocabulary fails to load by its name.

To learn whether it is one of Mistral's, transformers asks the Hub, also when that is forbidden.

Offline, the patch has it decide by the cached `config.json`, as for a folder. On 4.57.2 it also
mends two errors on the way: the name is listed as a folder, and that file is read as an object.
"""

from __future__ import annotations

import os

from autopatch import Patch

patch = Patch(
    kind="crash",
    affects=">=4.57.2,<4.57.4",
    upstream="https://github.com/huggingface/transformers/issues/44843",
)

MODULE = "transformers.tokenization_utils_base"
# These are upstream's fix, and a sign of the releases that moved the question elsewhere.
FIXED = ("if is_offline_mode(): _is_local = True", 'init_kwargs["is_local"]')

patch.edit(
    MODULE,
    "if _is_local or is_base_mistral(",
    "if (_is_local := _is_local or is_offline_mode()) or is_base_mistral(",
    fixed=FIXED,
)
patch.edit(MODULE, "_config.model_type not", '_config.get("model_type") not', optional=True)
patch.edit(
    MODULE,
    "remote_files = os.listdir(pretrained_model_name_or_path)",
    "remote_files = _files_in(pretrained_model_name_or_path)",
    fixed=FIXED,
    optional=True,
    names={"_files_in": lambda name: os.listdir(name) if os.path.isdir(name) else []},
)
