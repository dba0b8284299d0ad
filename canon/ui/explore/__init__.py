"""The pages on which a finished table is explored: a profile, a reader and a network."""
