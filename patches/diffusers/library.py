"""What holds for all the patches of diffusers."""

from autopatch import Library

library = Library(tested="0.44.0")
