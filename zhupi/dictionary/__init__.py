"""Chinese words as dictionaries have them: meanings, readings, measure words and HSK levels."""
