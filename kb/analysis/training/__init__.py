"""Fit the line ranker, the category and the voice to labelled files: `make train FILES=...`."""
