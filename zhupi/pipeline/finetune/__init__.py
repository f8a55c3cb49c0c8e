"""From a user's own pairs to their own corrector, in one command."""
