class EmbedError(RuntimeError):
    """A bad name, an unusable image or object, or an output that cannot be written."""
