"""The inside of `autopatch check`: `reader` finds the pins of a file, and `audit` judges them."""
