"""Scores of explanations, choices and facts."""
