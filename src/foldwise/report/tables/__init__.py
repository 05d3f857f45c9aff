"""The tables that people read: rounded and marked, for the page and for LaTeX."""
