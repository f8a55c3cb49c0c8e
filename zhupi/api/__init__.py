"""Whole jobs, on whichever engine suits them."""
