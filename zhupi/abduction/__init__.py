"""COGEN: explaining what happened between two observations, and choosing between two explanations."""
