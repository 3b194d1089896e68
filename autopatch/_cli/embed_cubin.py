"""`autopatch embed-cubin`. Its parser is public, since a patch puts it in tvm-ffi's place."""

from ..embed.command import main as main
