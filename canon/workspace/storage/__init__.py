"""How a project is kept on disk."""
