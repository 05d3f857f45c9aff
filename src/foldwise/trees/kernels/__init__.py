"""The compiled tree, a file per stage: binning, weighing, histogram, scoring, search, growing, routing and so on."""
