import numpy as np
import pytest

from foldwise.ensembles.fixed_rules import combine_stored, on_separate_views
from foldwise.ensembles.rules import ballots, combine
from foldwise.models.build import build
from foldwise.models.fitting import fit_splits
from foldwise.records.learner import decide
from foldwise.resampling.inner import inner_splits
from foldwise.settings.models import recipe
from tests.made_tables import blobs, changed, error_of, everything, table_of


def seeing(name, *columns):
    return changed(recipe(name), columns=tuple(f"x{j}" for j in columns))


@pytest.mark.parametrize(
    ("rule", "independent", "expected"),
    [("sum", True, 0.3), ("product", True, 0.2), ("sum", False, 0.6), ("product", False, 36 / 52)],
)
def test_check_values(rule, independent, expected):
    found = combine(rule, np.array([[[0.6, 0.4]]] * 2), np.array([0.9, 0.1]), independent)
    np.testing.assert_allclose(found, [[expected, 1 - expected]])


def test_members_that_rule_each_other_out_leave_a_product_finite():
    np.testing.assert_allclose(combine("product", np.eye(2)[:, None], np.array([0.5, 0.5]), False), [[0.5, 0.5]])


@pytest.mark.parametrize("prior", [[0.3, 0.7], [0.7, 0.3]])
def test_a_tied_vote_goes_to_the_largest_prior(prior):
    prior = np.array(prior)
    assert decide(combine("vote", ballots(np.array([[0], [1]]), 2), prior, False), prior) == prior.argmax()


def test_views_are_separate_only_where_no_feature_is_shared():
    left, right = seeing("lda", 0, 1), seeing("lda", 2)
    assert on_separate_views([left, recipe("bagging", right)])
    assert not on_separate_views([left, seeing("lda", 1, 2)])
    assert not on_separate_views([left, recipe("lda")])


@pytest.mark.parametrize(
    ("rule", "regression"), [*((rule, False) for rule in ("vote", "sum", "product")), ("sum", True)]
)
@pytest.mark.parametrize("separate", [False, True])
def test_stored_predictions_combine_as_live_members_do(rule, regression, separate):
    x, y = blobs(100)
    table = table_of(x, y + x[:, 0] if regression else y)
    members = [seeing("knn", 0), recipe("bagging", seeing("knn", 1, 2 if separate else 0), size=3)]
    splits, made = inner_splits(table, everything(table), 3, 0), recipe(rule, *members)
    live = fit_splits(build(made), table, splits, 5)
    stored = combine_stored(made, [fit_splits(build(member), table, splits, 5) for member in members])
    for field in ("scores", "labels", "rows", "size", "n_members", "calibrated", "chosen"):
        np.testing.assert_array_equal(getattr(stored, field), getattr(live, field))


def test_the_product_over_two_independent_views_beats_either():
    random = np.random.default_rng(0)
    y = (random.random(4000) < 0.25).astype(int)
    table = table_of(random.normal(size=(4000, 4)) + y[:, None], y)
    views = seeing("lda", 0, 1), seeing("lda", 2, 3)
    assert error_of(recipe("product", *views), table) < min(error_of(view, table) for view in views) - 0.04
