"""Essays in, marked-up feedback out."""
