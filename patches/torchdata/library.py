"""What holds for all the patches of torchdata."""

from autopatch import Library

library = Library(tested="0.11.0")
