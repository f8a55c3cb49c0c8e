"""The models of the chain, and their folders."""
