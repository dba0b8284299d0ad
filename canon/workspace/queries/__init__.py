"""What the pages ask about a project and its result. Nothing here changes a project."""
