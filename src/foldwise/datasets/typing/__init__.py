"""From cells to numbers, dates, categories and a target."""
