"""The parts of the Tag, Annotate and Train pages."""
