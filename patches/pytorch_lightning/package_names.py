"""The name that the patches shared with lightning know this package by."""

PYTORCH = "pytorch_lightning"
