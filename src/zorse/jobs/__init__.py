"""A run over many items: from a source to answers, in a way that can carry on after a stop."""
