"""With triton 3.7 or later, the second call of an operator raises TypeError or SystemError.

Since 3.3, triton's launcher keeps a place for each constexpr argument. `libentry`, which launches
a kernel from its second call on, fills those places only for the triton releases that it lists,
and the list ends at 3.6 or before. The launcher then reads past the end of its arguments, which
can also kill the process.

Inside `LibEntry.run`, the patch has a newer triton pass for 3.5, which every release lists. The
name of the tuning database and all else still see the real version.

For FlagGems 4.2 with triton 3.6, see `flag_gems.libentry_triton_36`.
"""

from autopatch import Patch

from .. import cached_launch

patch = Patch(
    kind="compat",
    affects=">=4.2.0",
    upstream="https://github.com/flagos-ai/FlagGems/issues/3353",
    requires={"triton": ">=3.7"},
    trust_version=False,
)

cached_launch.edit(patch)
