"""Vectors and classes to logits: by name, by entailment, with examples, or adapted."""
