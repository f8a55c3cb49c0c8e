"""Inference on Ray Data."""
