"""Corpora and pairs of sentences, and preparing them for training."""
