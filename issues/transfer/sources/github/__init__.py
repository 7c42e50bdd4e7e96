"""GitHub's issues and discussions."""
