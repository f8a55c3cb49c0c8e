"""What a task gives the command, the pipeline runner and the server: its spec and its steps."""
