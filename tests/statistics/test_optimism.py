import numpy as np
import pytest

from foldwise.models.build import build
from foldwise.models.fitting import fit_splits
from foldwise.resampling.splits import make_splits
from foldwise.settings.models import recipe
from foldwise.settings.schemes import SCHEMES
from foldwise.statistics import optimism
from foldwise.statistics.evaluate import evaluate
from tests.statistics.panels import estimate, panel_of, table_of


def fitted(table, scheme, model, **judging):
    """The estimates, the splits, and each fit's prediction for every row of the table."""
    splits, learner = list(make_splits(SCHEMES[scheme](), table, 1)), build(model)
    stored = fit_splits(learner, table, splits, 1, with_losses=True)
    tables = evaluate(panel_of(table, {"m": stored}, scheme, **judging))
    everywhere = np.array([learner.fit(table, s.train, 1).predict(table, np.arange(len(table))) for s in splits])
    return tables, splits, everywhere


@pytest.mark.parametrize(
    ("given", "plain", "plus"),
    [((0, 0.5, 0.5), 0.316, 0.5), ((0, 0.6, 0.5), 0.3792, 0.5632), ((0.1, 0.3, 0.5), 0.2264, 0.2549)],
)
def test_632_check_values(given, plain, plus):
    assert optimism.error_632(*given[:2]) == pytest.approx(plain, abs=5e-5)
    assert optimism.error_632_plus(*given) == pytest.approx(plus, abs=5e-5)


@pytest.mark.parametrize("given", [(0.3, 0.2, 0.5), (0.5, 0.6, 0.5), (0.6, 0.7, 0.5)])
def test_632_plus_adds_nothing_without_overfitting(given):
    assert optimism.error_632_plus(*given) == optimism.error_632(*given[:2])


def test_one_nearest_neighbour_on_noise_fools_632_but_not_632_plus():
    tables, _, _ = fitted(table_of(300), "bootstrap", recipe("knn", k=1))
    assert estimate(tables, "m", "apparent_error").value == 0
    assert estimate(tables, "m", "error_632").value == pytest.approx(0.32, abs=0.04)
    assert estimate(tables, "m", "error").value == pytest.approx(0.5, abs=0.06)
    assert np.isnan(estimate(tables, "m", "error").low)
    assert tables["comparisons"].empty


@pytest.mark.parametrize("classes", [2, 0])
def test_bootstrap_estimates_match_their_definitions(classes):
    table = table_of(30, classes)
    tables, splits, predicted = fitted(table, "bootstrap", recipe("lda" if classes else "linear"))
    said = predicted.argmax(axis=2) if classes else predicted[..., 0]
    losses = (said - table.y) ** 2.0
    copies = np.array([np.bincount(s.train.rows, s.train.counts, 30) for s in splits[:-1]])
    apparent = losses[-1].mean()
    out_of_bag = np.average(losses[:-1], axis=0, weights=copies == 0).mean()
    expected = {
        "apparent_{}": apparent,
        "oob_{}": out_of_bag,
        "bias_corrected_{}": apparent - ((copies - 1) * losses[:-1]).mean(),
        "{}": optimism.error_632_plus(apparent, out_of_bag, (np.subtract.outer(said[-1], table.y) ** 2).mean()),
    }
    for name, loss in expected.items():
        value = estimate(tables, "m", name.format("error" if classes else "rmse")).value
        assert value == pytest.approx(loss if classes else np.sqrt(loss)), name


@pytest.mark.parametrize("group_size", [None, 3])
def test_jackknife_matches_its_definition(group_size):
    table = table_of(30, group_size=group_size)
    tables, splits, predicted = fitted(table, "jackknife", recipe("lda"))
    wrong, n = predicted.argmax(axis=2) != table.y, len(splits) - 1
    left_out = np.mean([wrong[j, splits[j].test] for j in range(n)])
    reduced = np.mean([wrong[j, splits[j].train.rows] for j in range(n)])
    assert estimate(tables, "m", "loo_error").value == pytest.approx(left_out)
    assert estimate(tables, "m", "error").value == pytest.approx(wrong[-1].mean() + (n - 1) / n * (left_out - reduced))


def test_a_threshold_moves_the_bootstrap_estimates_that_it_can():
    table = table_of(30)
    tables, _, predicted = fitted(table, "bootstrap", recipe("lda"), threshold=0.47, positive="b")
    assert estimate(tables, "m", "apparent_error").value == np.mean((predicted[-1, :, 1] > 0.47) != table.y)
    assert "own labels" in estimate(tables, "m", "bias_corrected_error").note


def test_the_prior_has_no_auc_under_leave_one_out():
    table = table_of(20)
    stored = fit_splits(build(recipe("prior")), table, make_splits(SCHEMES["loo"](), table, 1), 1)
    tables = evaluate(panel_of(table, {"prior": stored}, "loo"))
    assert np.isnan(estimate(tables, "prior", "auc").value)
    assert "ranked" in estimate(tables, "prior", "auc").note
    assert "approximate" in estimate(tables, "prior", "error").note
    assert "roc" not in set(tables["curves"]["curve"])
