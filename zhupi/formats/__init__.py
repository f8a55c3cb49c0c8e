"""Reading and writing users' files, the same way for every engine."""
