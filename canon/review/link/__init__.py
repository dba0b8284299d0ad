"""Linking new names to the rows of a finished table."""
