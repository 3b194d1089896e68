"""The name that the patches shared with lightning know this package by."""

FABRIC = "lightning_fabric"
