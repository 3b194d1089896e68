"""What holds for all the patches of flax."""

from autopatch import Library

library = Library(tested="0.12.8")
