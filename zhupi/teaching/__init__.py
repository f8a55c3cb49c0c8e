"""For teachers: reviewing essays, handing them back, and reading handouts."""
