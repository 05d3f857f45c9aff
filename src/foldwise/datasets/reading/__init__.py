"""From a file of any format to columns of cells."""
