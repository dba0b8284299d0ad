"""One name at a time: normalising, parsing, comparing and indexing."""
