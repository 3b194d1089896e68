"""With triton 3.6, the second call of an operator of FlagGems 4.2 raises TypeError.

Since 3.3, triton's launcher keeps a place for each constexpr argument. `libentry`, which launches
a kernel from its second call on, fills those places only for the triton releases that it lists,
and in FlagGems 4.2 the list ends at 3.5.

Inside `LibEntry.run`, the patch has triton 3.6 pass for 3.5. `flag_gems.libentry_newer_triton` does
the same for later tritons, which no release lists.
"""

from autopatch import Patch

from .. import cached_launch

patch = Patch(
    kind="compat",
    affects=">=4.2.0,<5",
    upstream="https://github.com/flagos-ai/FlagGems/issues/3353",
    requires={"triton": "==3.6.*"},
    trust_version=False,
)

cached_launch.edit(patch, fixed="3 <= minor_version <= 6")
