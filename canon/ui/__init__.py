"""Widgets and charts that the pages share. This is the only part of the package that imports Streamlit."""
