"""Finding mentions in text, and encoding mentions, seeds and context as arrays."""
