"""Word documents: their text, tracked changes and comments."""
