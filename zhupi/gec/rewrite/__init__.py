"""Correcting with a model that rewrites a sentence: a masked model, a generator, or one behind a server."""
