"""ChERRANT's character-level scores."""
