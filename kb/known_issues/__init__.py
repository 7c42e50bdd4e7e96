"""Curated articles, each with a rule for the reports that it answers."""
