"""What holds for all the patches of accelerate."""

from autopatch import Library

library = Library(tested="1.16.0")
