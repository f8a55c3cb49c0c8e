"""Training, tuning and comparing taggers."""
