"""The report's sections. Each module has one topic's words, tables and figures; `contents.py` puts them in order."""
