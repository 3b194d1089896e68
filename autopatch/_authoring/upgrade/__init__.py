"""`autopatch upgrade`: what becomes of the patches on another release of their library."""
