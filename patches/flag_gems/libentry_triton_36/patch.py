"""With triton 3.6, the second call of an operator of FlagGems 4.2 raises TypeError.

Since 3.3, triton's launcher keeps a place for each constexpr argument. `libentry`, which launches
a kernel from its second call on, fills those places only for the triton releases that it lists,
and in FlagGems 4.2 the list ends at 3.5.

The patch runs `LibEntry.run`, unchanged, over a copy of its module's globals that names triton
3.5. `flag_gems.libentry_newer_triton` does the same for later tritons, which no release lists.
"""

from __future__ import annotations

from types import ModuleType

from autopatch import Patch

from .. import cached_launch

patch = Patch(
    kind="compat",
    affects=["==4.2.0", "==4.2.1rc0"],
    tested="5.0.2",
    upstream="https://github.com/flagos-ai/FlagGems/issues/3353",
    requires={"triton": "==3.6.*"},
    trust_version=False,
)


@patch.probe
def triton_is_not_listed(module: ModuleType) -> bool:
    return cached_launch.unlisted_triton(module) == (3, 6)


@patch.after("flag_gems.utils.libentry")
def fix(module: ModuleType) -> None:
    run = patch.original(module.LibEntry, "run")
    patch.set(module.LibEntry, "run", cached_launch.as_under_listed_triton(module, run))
