"""Chinese text: its scripts, sentences, words, names, readings, meanings and HSK levels."""
