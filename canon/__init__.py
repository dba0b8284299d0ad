"""Canon turns name mentions into a table of entities, with a probability for every cell."""
