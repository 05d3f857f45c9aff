"""A model to take home: its file, and its predictions for new rows."""
