"""Files to a stream of items."""
