"""The report's tables and their columns: what the statistics write and the report reads.

An undefined number is NaN, and absent text is "". Pairs follow the study's order of models.
"""

_CELL = ("dataset", "scheme", "model")
_PAIR = ("model_a", "model_b")

COLUMNS: dict[str, tuple[str, ...]] = {
    # One dataset and scheme at a time.
    "estimates": (*_CELL, "measure", "value", "low", "high", "note"),
    # For every ranked measure, the ranked models that have it. gap: how far the model is behind the best of the others,
    # so negative for the best. A model is off the shortlist exactly when p < alpha, and when gap_low > 0. Where p is
    # NaN it was not tested, and stays on.
    "shortlist": ("dataset", "scheme", "measure", "model", "value", "gap", "gap_low", "gap_high", "p", "on_shortlist"),
    # One row for each measure of `shortlist`.
    # reason: clear_best (all others are ruled out), best (others may be as good, but none is cheaper and close),
    # simpler (cheaper than the best, on the shortlist and within `close` of it), no_signal (no model is shown to beat
    # `prior`), only (one model) or untested (the scheme has no test).
    # honest_value, low, high: the score of picking this way. honest_method: nested (picked on inner fits), bootstrap
    # (picked on resampled rows), or absent with one model or no test.
    # beats_prior: yes, no, or absent without `prior` or a test. p_prior allows for the number of models.
    # detectable: the difference between the best and `rival`, the runner-up, that this table shows 80% of the time.
    # rows_needed: the rows that would show `difference` as often; that is `margin`, or else a default.
    # detectable_with_repeats: what endless repeats would make of `detectable`; NaN where the scheme cannot tell.
    # repeats_help: yes, no or absent.
    "choice": (
        *("dataset", "scheme", "measure", "best", "recommended", "reason", "close"),
        *("honest_value", "low", "high", "honest_method", "beats_prior", "p_prior"),
        *("rival", "detectable", "difference", "rows_needed", "detectable_with_repeats", "repeats_help"),
    ),
    # No rows under loo, jackknife and bootstrap. With `control`, only its pairs. p, low and high are those of the pair
    # alone. The adjusted ones hold for all pairs at once, and give the verdict: a, b, equivalent (by `margin`, for the
    # headline measure) or unclear. Where p is NaN the pair was not tested.
    "comparisons": (
        *("dataset", "scheme", "measure", *_PAIR, "difference", "low", "high"),
        *("test", "p", "p_classic", "p_holm", "verdict", "p_adjusted", "low_adjusted", "high_adjusted"),
    ),
    # Counts are means over the repeats, as are those of `confusion`. n01: a wrong and b right.
    # verdict: that of `comparisons` on error; absent without one.
    "mcnemar": ("dataset", "scheme", *_PAIR, "n00", "n01", "n10", "n11", "z", "p", "p_holm", "note", "verdict"),
    # difference: bagging − boosting. verdict: bagging, boosting, equivalent, unclear, or absent without a test.
    # A gain is over the single learner, and positive where the ensemble is better; its verdict is better, worse,
    # equivalent, unclear or absent. reference: XGBoost's value.
    "bagging_vs_boosting": (
        *("dataset", "scheme", "learner", "single", "bagging", "boosting", "reference"),
        *("difference", "p_holm", "verdict", "measure", "bagging_model", "boosting_model"),
        *("bagging_gain", "boosting_gain", "bagging_verdict", "boosting_verdict", "p_adjusted"),
    ),
    # Of over 30 classes, only the cells that are not 0.
    "confusion": (*_CELL, "truth", "predicted", "count"),
    # curve (x, y): roc and roc_hull (false and true positive rate), precision_recall (recall, precision),
    # net_benefit and net_benefit_all (threshold, net benefit; two classes only), reliability (mean forecast, share
    # true), residuals (predicted value, truth − predicted). roc_hull and net_benefit_all, which treats every row,
    # have no model. class: the positive one, or each against the rest; absent for residuals, and for the reliability
    # of many classes, which is that of the likeliest class. Of over 30 classes, only the commonest 30 have curves.
    # low, high: the band of y at each point alone, NaN for residuals and the curves without a model.
    "curves": (*_CELL, "curve", "class", "x", "y", "low", "high"),
    # One row for each a whose curve is nowhere below b's, and somewhere above it.
    "roc_dominance": ("dataset", "scheme", "class", *_PAIR),
    # Two classes: one row, the hull's best point for the costs and priors, and the model that reaches it.
    "operating_points": (*_CELL, "slope", "false_positive_rate", "true_positive_rate", "expected_cost"),
    # Means over the fits. instability: the chance that two refits disagree on a test row; for regression, the root
    # mean square of their difference.
    "criteria": (*_CELL, "size", "members", "instability", "note"),
    # value: as text. splits and share: how many fits chose it.
    "tuning": (*_CELL, "setting", "value", "splits", "share"),
    # For a model with `select`: each feature that some split kept, and the share of the splits that did.
    "selection": (*_CELL, "feature", "share"),
    # Means per fit. update_seconds: to add one member, or to refit a single model.
    "timings": (*_CELL, "fit_seconds", "predict_seconds", "update_seconds", "row_microseconds", "splits"),
    # by: the `site` or a column of `subgroups`. rows: the level's distinct test rows; events: those of them in the
    # positive class. Besides the headline and the usual measures: observed and expected (the share of events, or the
    # mean target, and the model's mean prediction), observed_expected (their ratio; for a number, mean_residual) and
    # calibration_slope. note: why a level has no interval or value, such as that it is too small to judge.
    "subgroups": (*_CELL, "by", "level", "rows", "measure", "value", "low", "high", "events", "note"),
    # Whether a measure differs between the levels that can be judged. p_holm: over one model's tests.
    # verdict: differs, unclear, or absent without a test.
    "subgroup_tests": (*_CELL, "by", "measure", "levels", "p", "p_holm", "verdict", "note"),
    # One dataset at a time. part: "all", or a level of `by`, which is the target, the site or "test set".
    # A category has a row for each level, with its count and share; a number has one row, with its quartiles.
    "participants": (
        *("dataset", "by", "part", "rows", "variable", "level"),
        *("count", "share", "median", "low_quartile", "high_quartile", "missing"),
    ),
    # What the tests across datasets rest on, for the headline, the study's `measures`, error, AUC and RMSE.
    # The standard error of each pair's difference, also with a `control`, and the measure on each split alone.
    # row_error: what the test rows alone would give, from which the correlations between the differences follow.
    "standard_errors": ("dataset", "scheme", "measure", *_PAIR, "standard_error", "df", "row_error"),
    "split_estimates": (*_CELL, "measure", "repeat", "fold", "value"),
    # Across datasets. A dataset that has a twin does not count, and models with `rank: false`, as `prior`, get no rank.
    # For each measure that is some dataset's headline, and for error. The draws of a generator are one dataset.
    # tied_with_best: the best model, and those that were tested and are on the dataset's shortlist.
    "overview": ("scheme", "measure", "dataset", "model", "value", "rank", "tied_with_best", "low", "high"),
    # The answer for THESE datasets, where two or more have every ranked model. value: the mean over them, which for a
    # measure with units (`scaled` is true) is a share of `prior`'s value. The rest is as in `shortlist` and
    # `comparisons`. Unranked models are in the pairs only. With a `control`, the pairs are those that have it.
    "across_shortlist": (
        *("scheme", "measure", "model", "value", "gap", "gap_low", "gap_high", "p", "on_shortlist"),
        *("datasets", "scaled"),
    ),
    "across_comparisons": (
        *("scheme", "measure", *_PAIR, "difference", "low", "high"),
        *("p", "p_adjusted", "low_adjusted", "high_adjusted", "verdict"),
    ),
    # The answer for a NEW dataset like them. on_shortlist: whether the model may have the best mean rank on such
    # datasets, which is p >= alpha. elo: the mean is 1000, and a lead of 400 is odds of 10 to 1 to win a split.
    # critical_difference: Nemenyi's. p and p_holm: Wilcoxon's. verdict: a, b or unclear, by p_adjusted.
    "ranks": (
        *("scheme", "measure", "model", "mean_rank", "friedman_p", "datasets", "critical_difference", "note"),
        *("p", "on_shortlist", "elo", "elo_low", "elo_high"),
    ),
    "rank_comparisons": ("scheme", "measure", *_PAIR, "wins", "ties", "losses", "p", "p_holm", "p_adjusted", "verdict"),
    # One conclusion for each scheme, by the commonest headline measure, for one dataset or many: the row without a
    # learner, which is the mean over the learners that were both bagged and boosted. Each learner's row follows where
    # there are several, with Bonferroni's correction for them. bagging, boosting and difference (bagging − boosting)
    # are means as in `across_shortlist`. verdict (these datasets) and verdict_new (a new one, by Wilcoxon's test):
    # bagging, boosting, unclear, or absent without a test.
    "bagging_vs_boosting_overall": (
        *("scheme", "measure", "learner", "datasets", "scaled", "bagging", "boosting", "difference", "low", "high"),
        *("p", "verdict", "p_new", "verdict_new"),
    ),
    # model: the one with `vary`. effect: the measure at this level less that at the setting's first, as a mean over
    # the other varied settings. The intervals hold for all of a model's effects at once. verdict: better, worse,
    # unclear, or absent for a first level and without a test. Rows without a dataset are means over the datasets.
    "ablation": (*_CELL, "setting", "level", "measure", "effect", "low", "high", "value", "p", "verdict"),
    # comparison: "bagging vs single", "boosting vs single" or "bagging vs boosting". Datasets, counted by value.
    "bagging_vs_boosting_wins": ("scheme", "learner", "comparison", "wins", "ties", "losses"),
    # Means over draws. bias: estimate − true_error. spread: the standard deviation of that difference.
    "scheme_bias": ("generator", "scheme", "model", "measure", "true_error", "estimate", "bias", "spread", "draws"),
    # Analyses.
    "noise": (*_CELL, "noise", "measure", "value"),
    "size": (*_CELL, "members", "measure", "value"),
    "learning_curve": (*_CELL, "rows", "measure", "value"),
    "timings_learning_curve": (*_CELL, "rows", "fit_seconds"),
    # value: how much worse the headline measure gets when the feature is shuffled. spread: its standard deviation over
    # the splits. By default there are rows for the recommended model alone.
    "importance": (*_CELL, "feature", "measure", "value", "spread"),
    # Of a linear model's fit on all rows. value: per unit of the column, or for `level` against the column's first one;
    # for classes, in log odds of `class`. The intercept has no feature. per_sd: for one standard deviation of a number.
    "coefficients": ("dataset", "model", "class", "feature", "value", "level", "per_sd"),
    # value: on the first repeat's splits. chance: the mean with shuffled targets. p_adjusted allows for the number of
    # models, so the dataset shows signal when the smallest is at most alpha.
    "permutation": ("dataset", "model", "measure", "value", "p", "permutations", "chance", "p_adjusted"),
    "diversity": (*_CELL, "member_a", "member_b", "kappa", "error"),
    "problems": ("kind", *_CELL, "message"),
}
