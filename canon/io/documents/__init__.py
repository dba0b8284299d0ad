"""Raw documents and their text."""
