"""A run of tests has several failures. Each failed test is read by itself."""
