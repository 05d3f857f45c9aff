"""Schemes that split a table into training samples and test rows."""
