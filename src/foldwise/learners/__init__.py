"""Single models and references."""
