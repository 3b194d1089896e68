"""`toml.dumps` mangles strings that hold a control character or a backslash before an x.

The encoder starts from Python's `repr` and mistranslates its hexadecimal escapes. The patch
writes just those strings as JSON, whose escapes are valid TOML.
"""

import json
from collections.abc import Callable
from types import ModuleType

from autopatch import Patch

patch = Patch(kind="wrong-result", affects="==0.10.2")


@patch.after("toml.encoder")
def fix(encoder: ModuleType) -> None:
    @patch.wrap(encoder, "_dump_str")
    def dump_str(original: Callable[[object], str], text: object) -> str:
        if isinstance(text, str) and "\\x" in repr(text):
            return json.dumps(text, ensure_ascii=False).replace("\x7f", "\\u007f")
        return original(text)
