"""A table's other columns as evidence, with their weights learned from that table and no labels."""
