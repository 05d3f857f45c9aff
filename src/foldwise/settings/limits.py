"""Stated limits, set well above real use. Input past one is refused at once."""

VALUES = 500_000_000
"""Rows × columns of one table."""
COLUMNS = 200_000
LINE_BYTES = 32_000_000
EXPANSION = 200
"""A compressed file's content over its size, where the content passes `UNPACKED_BYTES`."""
UNPACKED_BYTES = 250_000_000
CLASSES = 1_000
PREDICTED_VALUES = 200_000_000
PREDICTED_PER_VALUE = 1_000
"""The probabilities of all models under one scheme may pass either of these, the second per value of the table."""
CELLS = 200_000
"""Datasets × models × schemes of one study."""
LEAVE_ONE_OUT_FITS = 20_000
"""Rows, or groups, under `loo` and `jackknife`."""
SPLITS = 100_000
"""Splits of one scheme."""
MEMBERS = 100_000
"""The `size` of an ensemble."""
TUNING_CANDIDATES = 10_000
VARIANTS = 1_000
"""Combinations of one model's `vary`."""
STUDY_BYTES = 5_000_000
YAML_DEPTH = 30
YAML_NODES = 1_000_000
"""Values in a study file, with every alias written out."""
RANKED_MODELS = 200
"""Models in one table of scores, every pair of which is tested."""
COMPARED_MODELS = 1_000
"""Models in one file of predictions."""
