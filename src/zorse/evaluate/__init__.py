"""Metrics and reports for many predictions."""
