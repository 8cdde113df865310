class ZorseError(ValueError):
    """Something that the caller can put right. The message says what, and how."""
