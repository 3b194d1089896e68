"""A run that is stopped and resumed must equal one that is not. docs/resuming.md has the method."""
