from dataclasses import replace

import numpy as np
import pytest
from scipy import stats
from sklearn import metrics
from statsmodels.stats.oneway import anova_generic

from foldwise.records.table import Factor
from foldwise.statistics.evaluate import evaluate
from foldwise.statistics.heterogeneity import LevelEstimate, Scale, levels_differ
from tests.statistics.panels import guessed_panel, one_test_set, table_of


def cohort(rows=900, shifts=(0, 0, 0), seed=0):
    random = np.random.default_rng(seed)
    site, logit = np.arange(rows) % len(shifts), random.normal(-1, 1.5, rows)
    y = (random.random(rows) < 1 / (1 + np.exp(-logit - np.take(shifts, site)))).astype(int)
    return y, 1 / (1 + np.exp(-logit)), Factor("lab", ("north", "south", "west"), site)


def tables_of(y, risk, factor, weights=None, **more):
    tables = evaluate(replace(one_test_set(y, {"m": risk}, **more), factors=(factor,), weights=weights))
    return tables["subgroups"].set_index(["level", "measure"]), tables["subgroup_tests"].set_index("measure")


def test_each_levels_values_are_those_of_its_own_rows():
    y, risk, lab = cohort()
    weights = np.random.default_rng(1).uniform(1, 9, len(y))
    found, own = tables_of(y, risk, lab, weights)[0].loc["south"], lab.codes == 1
    y, risk, weights = y[own], risk[own], weights[own]
    assert found.value[["auc", "brier", "sensitivity", "observed_expected"]].tolist() == pytest.approx(
        [
            metrics.roc_auc_score(y, risk, sample_weight=weights),
            metrics.brier_score_loss(y, risk, sample_weight=weights),
            metrics.recall_score(y, risk > 0.5, sample_weight=weights),
            weights @ y / (weights @ risk),
        ]
    )
    assert (set(found.rows), set(found.events)) == ({300}, {y.sum()})


def test_a_shares_interval_is_nearly_the_exact_one_and_copies_in_a_group_do_not_narrow_it():
    y, risk, lab = cohort(450)
    exact = stats.binomtest(int(y[lab.codes == 0].sum()), 150).proportion_ci()
    thrice = np.repeat(y, 3), np.repeat(risk, 3), replace(lab, codes=np.repeat(lab.codes, 3))
    for found, _ in (tables_of(y, risk, lab), tables_of(*thrice, groups=np.arange(1350) // 3)):
        assert found.loc[("north", "observed"), ["low", "high"]].tolist() == pytest.approx(exact, abs=0.003)


def test_a_site_with_more_events_than_predicted_is_found_and_its_ranking_is_not_blamed():
    found, tests = tables_of(*cohort(3000, shifts=(0, 0, 1)))
    assert (tests.verdict["observed_expected"], tests.verdict["auc"]) == ("differs", "unclear")
    assert found.low["west", "observed_expected"] > 1 > found.low["north", "observed_expected"]


def test_a_small_level_says_so_and_stays_out_of_the_test():
    y, risk, lab = cohort()
    codes = np.where((lab.codes == 2) & (np.arange(900) > 63), 0, lab.codes)
    found, tests = tables_of(y, risk, replace(lab, codes=codes))
    assert set(found.loc["west"].note) == {"too small to judge: fewer than 10 events"}
    assert found.loc["west"].low.isna().all()
    assert set(tests.levels) == {2}


def test_the_test_is_welchs():
    means, variances, sizes = np.array([1.0, 1.4, 0.7, 1.1]), np.array([1.0, 2.0, 0.5, 3.0]), np.array([12, 30, 20, 50])
    estimates = [
        LevelEstimate(m, v / n, n - 1, Scale.PLAIN, n) for m, v, n in zip(means, variances, sizes, strict=True)
    ]
    assert levels_differ(estimates) == pytest.approx(anova_generic(means, variances, sizes).pvalue)


@pytest.mark.parametrize("classes", [0, 2, 3])
@pytest.mark.parametrize(
    ("scheme", "settings"), [("kfold", {"repeats": 2}), ("sites", {}), ("bootstrap", {"samples": 5})]
)
def test_every_task_and_scheme_has_each_site_by_name(classes, scheme, settings):
    lab = Factor("lab", ("north", "south"), np.arange(120) % 2)
    table = replace(table_of(120, classes), site=lab)
    found = evaluate(replace(guessed_panel(table, scheme, settings, skills=[1]), factors=(lab,)))["subgroups"]
    headline = found[found.measure == ("error" if classes else "rmse")]
    assert headline.level.tolist() == ["north", "south"]
    assert ((headline.low < headline.value) & (headline.value < headline.high)).all() == (scheme != "bootstrap")
