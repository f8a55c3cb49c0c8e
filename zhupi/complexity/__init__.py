"""Lexical complexity: how hard a word is in its context."""
