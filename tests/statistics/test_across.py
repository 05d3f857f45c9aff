from itertools import combinations, product

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.linear_model import LogisticRegression

from benchmarks.across import rates
from foldwise.records.tables import COLUMNS
from foldwise.settings.datasets import Summary
from foldwise.settings.outline import DatasetOutline, Judging, ModelOutline, Outline, SchemeOutline
from foldwise.statistics import elo, ranks
from foldwise.statistics.across import summarise

SUMMARY = Summary(task="classification", target="y", rows=10, features=())


def summary_of(
    values, measure="error", families=None, truths=None, tables=None, errors=None, models=None, twins=(), **judging
):
    """From datasets × models under the scheme `cv`; datasets are d0, d1, … and models m0, m1, ….

    `errors` are the standard errors of the values, which are independent.
    """
    models = models or [ModelOutline(name=f"m{m}", type="tree") for m in range(len(values[0]))]
    rows = [
        (f"d{d}", scheme, models[m].name, measure, value, value - 0.01, value + 0.01)
        for scheme, grid in (("cv", values), ("fixed", [] if truths is None else truths))
        for (d, m), value in np.ndenumerate(np.array(grid, float))
    ]
    tables = {"estimates": pd.DataFrame(rows, columns=COLUMNS["estimates"][:7]), **(tables or {})}
    if errors is not None:
        pairs = [
            (f"d{d}", "cv", measure, models[a].name, models[b].name, np.hypot(own[a], own[b]), np.inf, 0)
            for d, own in enumerate(np.broadcast_to(errors, np.shape(values)))
            for a, b in combinations(range(len(models)), 2)
        ]
        tables["standard_errors"] = pd.DataFrame(pairs, columns=COLUMNS["standard_errors"])
        tables["standard_errors"]["row_error"] = tables["standard_errors"]["standard_error"] / 2
    outline = Outline(
        name="study",
        schemes=(SchemeOutline(name="cv", type="kfold"), SchemeOutline(name="fixed", type="fixed")),
        models=tuple(models),
        datasets=tuple(
            DatasetOutline(
                name=f"d{d}",
                summary=SUMMARY,
                judging=Judging(measure=measure, **judging),
                schemes=("cv",),
                family=(families or {}).get(d),
                twin=f"d{d + 1}" if d in twins else None,
            )
            for d in range(len(values))
        ),
    )
    return summarise(outline, tables)


def with_prior(count):
    own = [ModelOutline(name=f"m{m}", type="tree") for m in range(count)]
    return [*own, ModelOutline(name="prior", type="prior", rank=False)]


def test_nemenyi_check_value():
    assert ranks.nemenyi_distance(4, 14, 0.05) == pytest.approx(1.25, abs=0.005)
    peer = stats.studentized_range.ppf(0.99, 30, np.inf) * np.sqrt(30 * 31 / 12 / 9)
    assert ranks.nemenyi_distance(30, 9, 0.01) == pytest.approx(peer, rel=1e-4)


@pytest.mark.parametrize(("count", "method"), [(9, stats.PermutationMethod()), (150, "asymptotic")])
def test_wilcoxon_with_ties_and_zeros_matches_scipy(count, method):
    differences = np.random.default_rng(0).integers(-3, 6, count).astype(float)
    assert ranks.wilcoxon_p(differences) == pytest.approx(stats.wilcoxon(differences, method=method).pvalue)


def test_friedman_and_ranks_with_ties_match_scipy():
    values = np.random.default_rng(0).integers(1, 6, (12, 4)) / 10
    table = summary_of(values)["ranks"]
    assert table.mean_rank.to_numpy() == pytest.approx(stats.rankdata(values, axis=1).mean(axis=0))
    assert table.friedman_p[0] == pytest.approx(stats.friedmanchisquare(*values.T).pvalue)


def test_float_noise_breaks_no_tie():
    assert list(ranks.rank_losses(np.array([0.3 - 0.2, 0.2 - 0.1, 0.5]))) == [1.5, 1.5, 3]
    values = [[0.3, 0.2], [0.1, 0.2], [0.9, 0.8], [0.15, 0.05], [0.05, 0.0], [0.1 + 0.2, 0.3]]
    pair = summary_of(values)["rank_comparisons"].iloc[0]
    assert (pair.wins, pair.ties, pair.losses) == (1, 1, 4)
    assert pair.p == pytest.approx(stats.wilcoxon([2, -2, 2, 2, 1], method=stats.PermutationMethod()).pvalue)


def test_models_with_the_same_values_get_p_of_one():
    tables = summary_of([[0.1, 0.1], [0.3, 0.3]])
    assert tables["ranks"].friedman_p[0] == tables["rank_comparisons"].p[0] == 1


def test_the_highest_auc_ranks_first():
    tables = summary_of([[0.7, 0.9], [0.6, 0.8]], "auc")
    assert list(tables["ranks"].mean_rank) == [2, 1]
    assert tables["rank_comparisons"].losses[0] == 2


def test_ranks_name_incomplete_datasets_and_say_when_too_few_remain():
    table = summary_of([[0.1, 0.2, 0.3], [0.1, np.nan, 0.3], [0.1, 0.2, 0.3]])["ranks"]
    assert table.datasets[0] == 2
    assert "d1" in table.note[0]
    assert "that takes 6" in table.note[0]
    enough = summary_of([[0.1, 0.2, 0.3]] * 6)
    assert enough["ranks"].note[0] == ""
    assert list(enough["rank_comparisons"].verdict) == ["a"] * 3


def test_ranks_are_empty_with_a_note_where_no_dataset_is_complete():
    table = summary_of([[0.1, np.nan], [np.nan, 0.2]])["ranks"]
    assert table.mean_rank.isna().all()
    assert "d0, d1" in table.note[0]


def test_a_control_limits_the_pairs():
    pairs = summary_of([[0.1, 0.2, 0.3]] * 3, control="m1")["rank_comparisons"]
    assert list(pairs.model_a + pairs.model_b) == ["m0m1", "m1m2"]
    assert list(pairs.p_holm) == [0.5, 0.5]


def test_draws_count_as_one_dataset_and_give_the_schemes_bias():
    values, truths = [[0.1, 0.5], [0.4, 0.5], [0.3, 0.2]], [[0.2, 0.5], [0.2, 0.5], [0.9, 0.9]]
    tables = summary_of(values, families={0: "twonorm", 1: "twonorm"}, truths=truths)
    assert list(tables["overview"].dataset.unique()) == ["twonorm", "d2"]
    assert tables["ranks"].datasets[0] == 2
    bias = tables["scheme_bias"].iloc[0]
    assert (bias.generator, bias.model, bias.draws) == ("twonorm", "m0", 2)
    assert (bias.true_error, bias.bias, bias.spread) == pytest.approx((0.2, 0.05, np.std([-0.1, 0.2], ddof=1)))


def test_a_model_is_tied_with_the_best_only_where_a_test_did_not_find_it_worse():
    tests = pd.DataFrame({"model": ["m0", "m2", "m3"], "on_shortlist": [False, True, True], "p": [0.01, 0.3, np.nan]})
    tests = tests.assign(dataset="d0", scheme="cv", measure="error")
    overview = summary_of([[0.5, 0.1, 0.2, 0.3]], tables={"shortlist": tests})["overview"]
    assert list(overview.tied_with_best) == [False, True, True, False]


def test_ensemble_wins_follow_each_datasets_own_measure():
    rows = pd.DataFrame({"dataset": ["d0", "d1"], "measure": ["error", "auc"], "single": [0.3, 0.7]})
    rows = rows.assign(scheme="cv", learner="tree", bagging=[0.2, 0.8], boosting=[0.2, np.nan])
    wins = summary_of([[0.1], [0.1]], tables={"bagging_vs_boosting": rows})["bagging_vs_boosting_wins"]
    assert wins[["wins", "ties", "losses"]].to_numpy().tolist() == [[2, 0, 0], [1, 0, 0], [0, 1, 0]]


def test_prior_is_shown_but_changes_no_rank_or_rank_test():
    values = np.random.default_rng(0).uniform(0.1, 0.2, (8, 3))
    alone, beside = summary_of(values), summary_of(np.column_stack([values, [0.5] * 8]), models=with_prior(3))
    for table in ("ranks", "rank_comparisons"):
        pd.testing.assert_frame_equal(beside[table], alone[table])
    shown = beside["overview"].query("model == 'prior'")
    assert (list(shown.low), shown["rank"].isna().all()) == ([0.49] * 8, True)


def test_only_the_twin_of_a_dataset_counts():
    tables = summary_of([[0.0, 0.3], [0.3, 0.2], [0.3, 0.2]], twins=[0], errors=0.01)
    assert list(tables["overview"].dataset.unique()) == ["d1", "d2"]
    assert list(tables["ranks"].mean_rank) == [2, 1]
    assert list(tables["across_shortlist"].value) == pytest.approx([0.3, 0.2])


def test_two_datasets_settle_what_is_better_on_them_but_not_on_a_new_one():
    tables = summary_of([[0.9, 0.89, 0.8, 0.5], [0.7, 0.7, 0.6, 0.5]], "auc", errors=0.02, models=with_prior(3))
    assert list(tables["across_shortlist"].on_shortlist) == [True, True, False]
    assert list(tables["across_shortlist"].gap) == pytest.approx([-0.005, 0.005, 0.1])
    assert tables["ranks"].on_shortlist.all()
    pairs = tables["across_comparisons"]
    assert list(pairs.verdict) == ["unclear", "a", "a", "a", "a", "a"]
    assert (pairs.low[1], pairs.high[1]) == pytest.approx(stats.norm.interval(0.95, 0.1, 0.02))
    assert pairs.p_adjusted[0] == pytest.approx(stats.studentized_range.sf(0.25 * 2**0.5, 4, np.inf), abs=1e-5)


@pytest.mark.parametrize("control", [None, "m0"])
def test_across_these_datasets_an_interval_always_agrees_with_its_verdict(control):
    values = np.random.default_rng(0).normal(np.linspace(0.3, 0.42, 12), 0.02, (3, 12))
    tables = summary_of(values, errors=0.02, control=control)
    pairs, listed = tables["across_comparisons"], tables["across_shortlist"]
    assert set(pairs.verdict) > {"unclear"}
    assert list(pairs.verdict == "unclear") == list((pairs.low_adjusted < 0) & (pairs.high_adjusted > 0))
    assert list(listed.on_shortlist) == list(listed.gap_low <= 0)


def test_no_answer_depends_on_the_unit_of_a_datasets_target():
    values = np.random.default_rng(0).uniform(1, 2, (7, 4))
    units = 10.0 ** np.arange(7)[:, None]
    plain, scaled = (summary_of(values * u, "rmse", errors=0.1 * u, models=with_prior(3)) for u in (1, units))
    for table in ("across_shortlist", "across_comparisons", "ranks", "rank_comparisons"):
        pd.testing.assert_frame_equal(scaled[table], plain[table])


def test_the_draws_of_a_generator_weigh_as_one_dataset_and_narrow_it():
    tables = summary_of([[0.1, 0.2], [0.3, 0.2], [0.4, 0.2]], families={0: "g", 1: "g"}, errors=0.02)
    pair = tables["across_comparisons"].iloc[0]
    assert (pair.low, pair.high) == pytest.approx(stats.norm.interval(0.95, 0.1, np.sqrt(0.0008 * 1.5) / 2))
    first = tables["overview"].iloc[0]
    assert (first.low, first.high) == pytest.approx(stats.ttest_1samp([0.1, 0.3], 0).confidence_interval())


def test_other_models_cannot_make_two_differ_on_a_new_dataset():
    # m0 wins by much in rank on 7 datasets, where 10 models lie between the two, and loses by more on the others.
    between = np.linspace(0.201, 0.209, 10)
    values = [[0.2, 0.21, *between]] * 14 + [[0.15, 0.1, *between]] * 6
    pair = summary_of(values)["rank_comparisons"].iloc[0]
    assert (pair.wins, pair.verdict) == (14, "unclear")


def test_elo_is_a_logistic_regression_on_the_splits_with_each_dataset_weighing_the_same(monkeypatch):
    monkeypatch.setattr(elo, "DRAWN", 0)
    rng, splits = np.random.default_rng(0), (4, 12, 30)
    losses = [rng.normal([0, 0.5, 1], size=(count, 3)) for count in splits]
    rows = [
        (f"d{d}", "cv", f"m{m}", "error", 0, j, loss) for d in range(3) for (j, m), loss in np.ndenumerate(losses[d])
    ]
    games = pd.DataFrame(rows, columns=COLUMNS["split_estimates"])
    found = summary_of([own.mean(axis=0) for own in losses], tables={"split_estimates": games})["ranks"]
    x, y, weights = zip(
        *(
            (np.eye(3)[a] - np.eye(3)[b], split[a] < split[b], 1 / len(own))
            for own in losses
            for split in own
            for a, b in combinations(range(3), 2)
        ),
        strict=True,
    )
    peer = LogisticRegression(C=1e9, fit_intercept=False, tol=1e-10).fit(x, y, weights).coef_[0]
    assert list(found.elo) == pytest.approx(1000 + 400 * peer / np.log(10), abs=0.01)
    assert ((found.elo_low < found.elo) & (found.elo < found.elo_high)).all()


def test_bagging_against_boosting_is_one_test_over_learners_and_datasets():
    models = [
        ModelOutline(name=f"{kind}-{learner}", type=kind, members=(learner,))
        for kind in ("bagging", "adaboost")
        for learner in ("tree", "stump")
    ]
    rows = summary_of([[0.1, 0.3, 0.1, 0.2]] * 6, models=models, errors=0.03)["bagging_vs_boosting_overall"]
    assert list(zip(rows.learner, rows.verdict, rows.verdict_new, strict=True)) == [
        ("", "boosting", "boosting"),
        ("tree", "unclear", "unclear"),
        ("stump", "boosting", "unclear"),
    ]
    assert (rows.low[0], rows.high[0]) == pytest.approx(stats.norm.interval(0.95, 0.05, 0.03 / np.sqrt(6)))


VARIANTS = [
    ModelOutline(name=size + turn, type="tree", variant_of="mine", levels={"size": size, "turn": turn})
    for size, turn in product(("1", "9"), ("no", "yes"))
]


def test_an_ablation_gives_each_settings_main_effect():
    rows = summary_of([[0.7, 0.7, 0.78, 0.82]] * 2, "auc", models=VARIANTS, errors=0.02)["ablation"]
    assert list(rows.dataset.unique()) == ["d0", "d1", ""]
    own = rows[:4]
    assert (list(own.level), list(own.verdict)) == (["1", "9", "no", "yes"], ["", "better", "", "unclear"])
    assert (list(own.effect), list(own.value)) == (
        pytest.approx([0, 0.1, 0, 0.02]),
        pytest.approx([0.7, 0.8, 0.74, 0.76]),
    )
    assert (own.low[1], own.high[1]) == pytest.approx(stats.norm.interval(0.975, 0.1, 0.02))


def test_variants_that_err_alike_give_an_effect_no_surer_than_one_pair_does():
    # `turn` changes no prediction, so the two pairs that differ in `size` are one pair.
    pairs = [(a.name, b.name, 0.04 * (a.levels["size"] != b.levels["size"])) for a, b in combinations(VARIANTS, 2)]
    errors = pd.DataFrame(pairs, columns=["model_a", "model_b", "standard_error"])
    errors = errors.assign(dataset="d0", scheme="cv", measure="error", df=np.inf, row_error=errors.standard_error / 2)
    size = summary_of([[0.3, 0.3, 0.2, 0.2]], models=VARIANTS, tables={"standard_errors": errors})["ablation"].iloc[1]
    assert (size.low, size.high) == pytest.approx(stats.norm.interval(0.975, -0.1, 0.04))


def test_a_failed_variant_lends_no_effect_to_another_setting():
    rows = summary_of([[0.7, 0.7, 0.9, np.nan]], "auc", models=VARIANTS, errors=0.02)["ablation"]
    assert list(rows.effect) == pytest.approx([0, 0.2, 0, 0])


def test_both_answers_hold_their_rate_and_find_a_poor_model():
    found = rates("uneven", datasets=8, models=6, studies=250, seed=5)
    assert max(found[f"{scope} {rate}"] for scope in ("these", "new") for rate in ("false winner", "best lost")) < 0.08
    assert min(found["these poor out"], found["new poor out"]) > 0.5
