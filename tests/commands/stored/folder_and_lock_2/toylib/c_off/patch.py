"""An edit of toylib.ops.

The diff was made for toylib 1.0.
"""

from autopatch import Patch

# The diff itself decides on each release: it applies, is there already, or conflicts.
patch = Patch(
    kind="wrong-result",
    affects=">=0",
)
patch.diff("fix.diff")
