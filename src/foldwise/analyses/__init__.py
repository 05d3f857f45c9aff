"""Criteria beside error, each from fits of its own."""
