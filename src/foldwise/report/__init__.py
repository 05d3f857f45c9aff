"""The report: it presents the tables as a page, figures, LaTeX and CSV, and computes no statistics."""
