"""Text with marked spans, with a module for each file format."""
