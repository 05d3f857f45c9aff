import numpy as np
import pytest
import xgboost
from scipy.special import softmax

from foldwise.ensembles.gradient_boosting import GradientBoosting
from foldwise.records.sample import Sample
from foldwise.records.seeds import derive
from foldwise.resampling.inner import inner_splits
from tests.made_tables import blobs, everything, table_of


def half_steps(y, margins, sample_weight):
    """XGBoost's own loss for several classes, spelt out, since its release 3.5 has another curvature."""
    p, weights = softmax(margins, axis=1), sample_weight[:, None]
    return weights * (p - np.eye(p.shape[1])[y.astype(int)]), weights * 2 * p * (1 - p)


@pytest.mark.parametrize("classes", [0, 2, 3])
def test_the_fit_is_xgboosts(classes):
    x, y = blobs(600, classes or 3, gap=0.5)
    x, weights = x.round(1), np.random.default_rng(0).uniform(0.5, 1.5, 600)
    table = table_of(x, y if classes else np.sin(x[:, 0]) + y)
    sample = everything(table).reweighted(weights)
    prior = sample.prior(table)
    start = np.tile(prior if not classes else np.log(prior[1] / prior[0]) if classes == 2 else np.log(prior), (600, 1))
    loss = {"objective": half_steps} if classes > 2 else {}
    peer = (xgboost.XGBClassifier if classes else xgboost.XGBRegressor)(
        n_estimators=20, max_depth=3, learning_rate=0.2, tree_method="exact", n_jobs=1, **loss
    ).fit(x, table.y, sample_weight=sample.mass, base_margin=start)
    expected = peer.predict_proba(x, base_margin=start) if classes else peer.predict(x, base_margin=start)[:, None]
    ours = GradientBoosting(20, 3, 0.2).fit(table, sample, 0).predict(table, np.arange(600))
    assert np.allclose(ours, expected, atol=1e-4)


def test_copies_of_a_row_count_as_its_weight():
    x, y = blobs()
    table, rows = table_of(x.round(), y), np.random.default_rng(0).integers(150, size=400)
    repeated = table_of(table.x[rows], table.y[rows])
    a = GradientBoosting(10).fit(table, Sample.of(rows), 0).predict(table, rows)
    assert np.allclose(a, GradientBoosting(10).fit(repeated, everything(repeated), 0).predict(table, rows))


def test_many_full_steps_on_separable_classes_stay_finite():
    table = table_of(*blobs(gap=10))
    scores = GradientBoosting(300, rate=1).fit(table, everything(table), 0).predict(table, np.arange(150))
    assert np.isfinite(scores).all() and np.array_equal(scores.argmax(axis=1), table.y)


def test_a_rounds_leaves_are_the_shrunken_means_of_a_share_of_the_rows():
    table = table_of(np.zeros((1000, 1)), np.repeat([1000.0, 0.0], [1, 999]))
    learner = GradientBoosting(1, rate=1, subsample=0.25, penalty=750)
    steps = np.array([learner.fit(table, everything(table), seed).predict(table, [0])[0, 0] - 1 for seed in range(200)])
    assert np.mean(steps > 0) == pytest.approx(0.25, abs=0.08)
    assert np.median(steps) == pytest.approx(-250 / (250 + 750), abs=0.01)


def test_a_split_chooses_among_the_features_that_it_draws():
    x = np.random.default_rng(0).normal(size=(200, 4))
    table = table_of(x, 10 * x[:, 0])
    model = GradientBoosting(200, 1, 0.001, features=1).fit(table, everything(table), 0)
    assert np.mean([tree.nodes["test"][0] >> 3 == 0 for (tree,) in model.rounds]) == pytest.approx(0.25, abs=0.1)


def test_stopping_finds_the_size_that_refits_on_the_same_folds_find():
    table = table_of(*blobs(200, 3, gap=0.6))
    sample, sizes, losses = everything(table), np.arange(5, 101, 5), 0
    for split in inner_splits(table, sample, 5, derive(3, "stopping")):
        staged = GradientBoosting().fit(table, split.train, 3).staged_predictions(table, split.test, sizes)
        losses -= np.log(staged[:, np.arange(len(split.test)), table.y[split.test]]).sum(axis=1)
    model = GradientBoosting(patience=30).fit(table, sample, 3)
    assert model.chosen == {"size": sizes[losses.argmin()]} and 5 < model.n_members < 70


def test_twins_in_a_group_do_not_keep_it_going():
    x, y = (np.repeat(each, 4, axis=0) for each in blobs(80, 2, gap=0))
    tables = table_of(x, y, groups=np.arange(320) // 4), table_of(x, y)
    grouped, blind = (GradientBoosting(patience=20).fit(each, everything(each), 0).n_members for each in tables)
    assert grouped <= 15 and blind > 60
