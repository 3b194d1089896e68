"""What holds for all the patches of lightning."""

from autopatch import Library

library = Library(tested="2.6.6")
