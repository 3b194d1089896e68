"""What holds for all the patches of lightning_fabric.

It is `lightning.fabric` under another name, so its patches are links to lightning's. It mostly
comes inside pytorch-lightning, but a program can import it first, or alone.
"""

from autopatch import Library

library = Library(tested="2.6.6", forks=["pytorch-lightning"])
