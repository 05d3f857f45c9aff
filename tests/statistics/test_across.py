import numpy as np
import pandas as pd
import pytest
from scipy import stats

from foldwise.records.tables import COLUMNS
from foldwise.settings.datasets import Summary
from foldwise.settings.outline import DatasetOutline, Judging, ModelOutline, Outline, SchemeOutline
from foldwise.statistics import ranks
from foldwise.statistics.across import summarise

SUMMARY = Summary(task="classification", target="y", rows=10, features=())


def summary_of(values, measure="error", families=None, truths=None, tables=None, **judging):
    """From datasets × models under the scheme `cv`; datasets are d0, d1, … and models m0, m1, …."""
    rows = [
        (f"d{d}", scheme, f"m{m}", measure, value)
        for scheme, grid in (("cv", values), ("fixed", [] if truths is None else truths))
        for (d, m), value in np.ndenumerate(np.array(grid, float))
    ]
    outline = Outline(
        name="study",
        schemes=(SchemeOutline(name="cv", type="kfold"), SchemeOutline(name="fixed", type="fixed")),
        models=tuple(ModelOutline(name=f"m{m}", type="tree") for m in range(len(values[0]))),
        datasets=tuple(
            DatasetOutline(
                name=f"d{d}",
                summary=SUMMARY,
                judging=Judging(measure=measure, **judging),
                schemes=("cv",),
                family=(families or {}).get(d),
            )
            for d in range(len(values))
        ),
    )
    return summarise(outline, {"estimates": pd.DataFrame(rows, columns=COLUMNS["estimates"][:5]), **(tables or {})})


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
    assert "that takes 7" in table.note[0]
    enough = summary_of([[0.1, 0.2, 0.3]] * 7)
    assert enough["ranks"].note[0] == ""
    assert (enough["rank_comparisons"].p_holm < 0.05).all()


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
    tests = pd.DataFrame({"model_a": ["m0", "m1"], "model_b": ["m1", "m2"], "verdict": ["b", "unclear"], "p": 0.1})
    tests = tests.assign(dataset="d0", scheme="cv", measure="error")
    overview = summary_of([[0.5, 0.1, 0.2, 0.3]], tables={"comparisons": tests})["overview"]
    assert list(overview.tied_with_best) == [False, True, True, False]


def test_ensemble_wins_follow_each_datasets_own_measure():
    rows = pd.DataFrame({"dataset": ["d0", "d1"], "measure": ["error", "auc"], "single": [0.3, 0.7]})
    rows = rows.assign(scheme="cv", learner="tree", bagging=[0.2, 0.8], boosting=[0.2, np.nan])
    wins = summary_of([[0.1], [0.1]], tables={"bagging_vs_boosting": rows})["bagging_vs_boosting_wins"]
    assert wins[["wins", "ties", "losses"]].to_numpy().tolist() == [[2, 0, 0], [1, 0, 0], [0, 1, 0]]
