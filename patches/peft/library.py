"""What holds for all the patches of peft."""

from autopatch import Library

library = Library(tested="0.22.0")
