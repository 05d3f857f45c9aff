"""Measures of one model's test predictions, in numpy alone."""
