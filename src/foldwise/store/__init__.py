"""The cache: its keys, its layout and its files."""
