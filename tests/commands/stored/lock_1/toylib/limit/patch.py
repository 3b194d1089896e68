from autopatch import Patch

from .. import helper

patch = Patch(kind="crash", affects="==1.0")
patch.after("toylib.ops")(lambda module: patch.set(module, "LIMIT", helper.LIMIT))
