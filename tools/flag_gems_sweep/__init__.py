"""FlagGems against torch, on the samples of torch's own OpInfo database."""
