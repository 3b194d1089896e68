"""What holds for all the patches of jax."""

from autopatch import Library

library = Library(tested="0.12.1")
