"""Whole jobs: reading a pipeline file, and running its steps on an engine."""
