"""From published corpora to tagged training rows."""
