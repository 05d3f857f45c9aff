"""Files of predictions: reading those made elsewhere, and writing a study's own."""
