"""What the sources that read a repository's issues share."""
