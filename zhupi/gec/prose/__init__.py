"""Finding the prose in a row or a file, and where its sentences run across lines."""
