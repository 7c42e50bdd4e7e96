"""Refit the matcher from labelled files: `make train-matcher FILES=...`."""
