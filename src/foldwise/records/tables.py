"""The report's tables and their columns: what the statistics write and the report reads."""

_CELL = ("dataset", "scheme", "model")
_PAIR = ("model_a", "model_b")

COLUMNS: dict[str, tuple[str, ...]] = {
    # One dataset and scheme at a time.
    "estimates": (*_CELL, "measure", "value", "low", "high", "note"),
    "comparisons": (
        *("dataset", "scheme", "measure", *_PAIR, "difference", "low", "high"),
        *("test", "p", "p_classic", "p_holm", "verdict"),
    ),
    "mcnemar": ("dataset", "scheme", *_PAIR, "n00", "n01", "n10", "n11", "z", "p", "p_holm", "note"),
    "bagging_vs_boosting": (
        *("dataset", "scheme", "learner", "single", "bagging", "boosting", "reference"),
        *("difference", "p_holm", "verdict", "measure", "bagging_model", "boosting_model"),
        *("bagging_gain", "boosting_gain", "bagging_verdict", "boosting_verdict"),
    ),
    "confusion": (*_CELL, "truth", "predicted", "count"),
    # curve: roc, roc_hull (no model), precision_recall, net_benefit, reliability; residuals for regression.
    "curves": (*_CELL, "curve", "class", "x", "y"),
    "roc_dominance": ("dataset", "scheme", "class", *_PAIR),
    "operating_points": (*_CELL, "slope", "false_positive_rate", "true_positive_rate", "expected_cost"),
    "criteria": (*_CELL, "size", "members", "instability", "note"),
    "tuning": (*_CELL, "setting", "value", "splits", "share"),
    "timings": (*_CELL, "fit_seconds", "predict_seconds", "update_seconds", "row_microseconds", "splits"),
    # Across datasets.
    "overview": ("scheme", "measure", "dataset", "model", "value", "rank", "tied_with_best"),
    "ranks": ("scheme", "measure", "model", "mean_rank", "friedman_p", "datasets", "critical_difference", "note"),
    "rank_comparisons": ("scheme", "measure", *_PAIR, "wins", "ties", "losses", "p", "p_holm"),
    "bagging_vs_boosting_wins": ("scheme", "learner", "comparison", "wins", "ties", "losses"),
    "scheme_bias": ("generator", "scheme", "model", "measure", "true_error", "estimate", "bias", "spread", "draws"),
    # Analyses.
    "noise": (*_CELL, "noise", "measure", "value"),
    "size": (*_CELL, "members", "measure", "value"),
    "learning_curve": (*_CELL, "rows", "measure", "value"),
    "timings_learning_curve": (*_CELL, "rows", "fit_seconds"),
    "importance": (*_CELL, "feature", "measure", "value", "spread"),
    "diversity": (*_CELL, "member_a", "member_b", "kappa", "error"),
    "problems": ("kind", *_CELL, "message"),
}
