"""Grammatical error correction by tagging."""
