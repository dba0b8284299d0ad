"""Tables as DataFrames of text, with a module for each file format."""
