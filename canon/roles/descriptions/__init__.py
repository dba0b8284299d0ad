"""Descriptions: noun phrases such as "the senator", and the rows that they stand for."""
