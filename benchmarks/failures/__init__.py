"""The failure pages and insights on a large site."""
