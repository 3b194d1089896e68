"""What holds for all the patches of tvm-ffi."""

from autopatch import Library

library = Library(tested="0.1.16")
