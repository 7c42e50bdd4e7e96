"""Matching and search by meaning. Without an embedding model, nothing here does anything."""
