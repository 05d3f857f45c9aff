"""From a study to cells, blocks and jobs. Nothing here loads a numeric library."""
