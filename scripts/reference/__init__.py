"""The parts of the manual that `write_reference.py` generates. Each module yields Markdown blocks."""
