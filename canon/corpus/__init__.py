"""Mentions, documents, seeds and other columns, checked and encoded as arrays."""
