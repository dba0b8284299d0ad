"""Affiliations: which people belong to which organisations."""
