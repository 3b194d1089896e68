"""What holds for all the patches of optax."""

from autopatch import Library

library = Library(tested="0.2.9")
