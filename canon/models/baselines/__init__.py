"""Clustering baselines. They have no posterior: each puts spellings in clusters, and rules make the columns."""
