"""A project's labelled sentences, and the taggers and name finders that it trains."""
