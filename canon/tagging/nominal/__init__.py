"""The Chinese nominal tagger."""
