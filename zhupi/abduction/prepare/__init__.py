"""Training data for COMET, the generator and the chooser, with the evaluation sets taken out."""
