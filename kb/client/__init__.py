"""`dejalog match`. It imports the standard library alone, so that it starts at once and needs no data folder."""
