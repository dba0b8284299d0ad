"""Scoring results against references and gold ids, explaining their errors, and comparing models."""
