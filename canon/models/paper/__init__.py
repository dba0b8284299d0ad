"""The model of Yogatama, Sim and Smith (2012), "A Probabilistic Model for Canonicalizing Named Entity Mentions"."""
