"""What autopatch must know of FlagGems as a whole."""

from autopatch import Library

library = Library(tested="5.0.2", prereleases=["4.2.1rc0", "5.0.1rc0"])
