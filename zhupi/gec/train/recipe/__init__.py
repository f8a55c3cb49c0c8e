"""Training a tagger on errors that are made afresh in correct text, and distilling it."""
