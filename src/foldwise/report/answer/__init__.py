"""The answer in plain words, for the top of the page, the terminal and a notebook."""
