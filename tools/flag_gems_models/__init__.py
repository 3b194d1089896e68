"""FlagGems against torch, on a training step and a generation of small models."""
