"""What a study file may say, declared once. Nothing here loads a numeric library."""
