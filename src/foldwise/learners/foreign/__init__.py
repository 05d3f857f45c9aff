"""What the adapter knows of other libraries' estimators."""
