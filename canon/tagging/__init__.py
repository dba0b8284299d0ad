"""Spans in text: the finders of names, and the Chinese nominal tagger."""
