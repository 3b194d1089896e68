"""What holds for all the patches of datasets."""

from autopatch import Library

library = Library(tested="5.2.0")
