"""Pretrained models: items to vectors, and pairs of texts to entailment."""
