"""Linking names to the rows of a finished table, or to the entries of a user's list."""
