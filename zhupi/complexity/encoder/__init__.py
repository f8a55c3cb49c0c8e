"""The pretrained encoder that gives words their vectors in context."""
