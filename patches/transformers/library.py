"""What holds for all the patches of transformers."""

from autopatch import Library

library = Library(tested="5.27.1")
