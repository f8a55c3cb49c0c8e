"""Paths and URIs, atomic writes, caches and temporary files."""
