"""The compiled tree, a file per stage: binning, histogram, splitting, search, growing, routing and pruning."""
