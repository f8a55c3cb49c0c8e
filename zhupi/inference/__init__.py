"""Running models over rows, on any engine."""
