"""What an edit teaches: its category, the whole words that it changes, and an explanation."""
