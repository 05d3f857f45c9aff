"""What every kind of model must do. A kind is tested as soon as it is in the registry."""

import pickle
from dataclasses import replace

import numpy as np
import pytest

from foldwise.models.build import build
from foldwise.models.fitting import fit_splits
from foldwise.records.sample import Sample, Split
from foldwise.resampling.splits import make_splits
from foldwise.settings.models import KINDS, kind_of, recipe
from foldwise.settings.schemes import KFold
from foldwise.settings.tuning import Tuning
from tests.made_tables import changed, table_of

ROWS, TRAINING = 120, 90
TEST = np.arange(TRAINING, ROWS)
SPLIT = Split(0, 0, Sample.of(np.arange(TRAINING)), TEST)


def cases(task):
    classifies = task == "classification"
    linear = recipe("logistic" if classifies else "linear")
    for name, kind in KINDS.items():
        if task not in kind.tasks:
            continue
        small = {"size": 4, "column": "score", "params": {kind.size_setting: 4}, "folds": 2, "epochs": 8}
        settings = {key: value for key, value in small.items() if key in kind.model_fields}
        if kind.role == "wraps":
            for member in (recipe("tree"), linear, recipe("knn")):
                yield f"{name}-{member.type}", recipe(name, member, **settings)
        elif kind.role == "combines":
            made = recipe(name, recipe("tree"), recipe("knn"), linear, **settings)
            yield name, changed(made, final=linear) if "final" in kind.model_fields else made
        else:
            yield name, recipe(name, **settings)
    yield "pruned", recipe("tree", prune=True)
    yield "tuned", changed(recipe("knn"), tune={"k": [1, 7]}, tuning=Tuning(folds=3))
    halving = Tuning(folds=2, trials=3, halving=True)
    yield "halving", changed(recipe("gradient_boosting"), tune={"size": [2, 4], "max_depth": [1, 2, 3]}, tuning=halving)
    yield "stopped", recipe("gradient_boosting", size=7, subsample=0.7, features=0.5, random_cuts=True, patience=5)
    yield "view", changed(recipe("tree"), columns=("x0", "x3"))
    yield "subspace-view", recipe("subspace", changed(linear, columns=("x0",)), size=4)
    yield "nested", recipe("bagging", recipe("adaboost", linear, size=3), size=3)
    foreign = "Classifier" if classifies else "Regressor"
    yield "weighted", recipe(f"sklearn.ensemble.ExtraTrees{foreign}", params={"n_estimators": 2})
    yield (
        "unweighted",
        recipe("adaboost", recipe(f"sklearn.neighbors.KNeighbors{foreign}", params={"n_neighbors": 1}), size=3),
    )
    for by in ("anova", "mutual_information", "lasso"):
        yield f"select-{by}", recipe("tree", select={"k": 2, "by": by})
    if classifies:
        for method in ("weights", "undersample", "smote"):
            yield f"balance-{method}", recipe("tree", prune=True, balance=method)
        for method in ("sigmoid", "isotonic"):
            yield f"calibrate-{method}", recipe("logistic", calibrate=method)
        yield "threshold", recipe("lda", select={"share": 0.5}, balance="smote", calibrate="sigmoid", threshold="f1")
        yield "window", recipe("fusion", linear, window=2, rule="product")


def for_every_model(*widths):
    """Width 1 is regression, and any other is so many classes."""
    found = [
        pytest.param(made, outputs, id=f"{name}-{outputs}")
        for outputs in widths or (1, 2, 3)
        for name, made in cases("regression" if outputs == 1 else "classification")
        if (made.type != "column" and made.steps.threshold is None) or outputs < 3
    ]
    return pytest.mark.parametrize(("made", "outputs"), found)


def mixed_table(outputs):
    """Numbers, a constant and categories, with missing values, in groups of three rows."""
    random = np.random.default_rng(outputs)
    x = np.column_stack([random.normal(size=(ROWS, 2)), np.ones(ROWS), random.integers(1, [4, 9], (ROWS, 2))])
    signal = x[:, 0] + (x[:, 3] == 2) + 0.3 * random.normal(size=ROWS)
    y = signal if outputs == 1 else np.searchsorted(np.quantile(signal, np.arange(1, outputs) / outputs), signal)
    x[random.random(x.shape) < 0.08] = np.nan
    steps = np.arange(ROWS)
    return table_of(x, y, {3: 6, 4: 11}, groups=steps // 3, time=steps * 1.0, aside={"score": 3 * signal})


def fitted(made, table, sample=SPLIT.train):
    return build(made).fit(table, sample, 7)


def assert_proper(scores, table, rows):
    assert scores.shape == (rows, table.outputs)
    assert np.isfinite(scores).all()
    if not table.is_regression:
        assert scores.min() >= 0
        np.testing.assert_allclose(scores.sum(axis=1), 1, atol=1e-9)


@for_every_model()
def test_nothing_about_other_test_rows_reaches_a_prediction(made, outputs):
    table, random = mixed_table(outputs), np.random.default_rng(0)
    own, others = TEST[:3], TEST[3:]
    x, y, score = table.x.copy("F"), table.y.copy(), table.aside["score"].copy()
    x[others, :3] = random.normal(size=(len(others), 3)) * [1, 1e6, 1]
    x[others, 3:] = random.choice([0, 5, np.nan], (len(others), 2))
    y[TEST] = y[TEST] + 1e6 if outputs == 1 else (y[TEST] + 1) % outputs
    score[others] = 1e9
    altered = replace(table.with_features(x, table.columns), y=y, aside={"score": score})
    before, after = (fitted(made, each).predict(each, TEST)[: len(own)] for each in (table, altered))
    np.testing.assert_allclose(after, before, atol=1e-12)


@for_every_model()
def test_levels_that_only_test_rows_have_shift_nothing(made, outputs):
    table = mixed_table(outputs)
    x = table.x.copy("F")
    x[:, 3:] += 2
    x[TEST[3:], 3:] = 0
    wider = [replace(each, levels=each.levels and ("a", "b", *each.levels, "z")) for each in table.columns]
    altered = table.with_features(x, tuple(wider))
    before, after = (fitted(made, each).predict(each, TEST)[:3] for each in (table, altered))
    np.testing.assert_allclose(after, before, atol=1e-12)


@for_every_model()
def test_a_fit_is_proper_repeatable_and_can_be_pickled(made, outputs):
    table = mixed_table(outputs)
    x, y = table.x.copy(), table.y.copy()
    model = fitted(made, table)
    scores = model.predict(table, TEST)
    assert_proper(scores, table, len(TEST))
    np.testing.assert_array_equal(fitted(made, table).predict(table, TEST), scores)
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(model)).predict(mixed_table(outputs), TEST), scores)
    alone = np.vstack([model.predict(table, TEST[i : i + 1]) for i in (0, 4, 11)])
    np.testing.assert_allclose(alone, scores[[0, 4, 11]], atol=1e-9)
    np.testing.assert_array_equal(table.x, x)
    np.testing.assert_array_equal(table.y, y)
    if (staged := model.staged_predictions(table, TEST, np.array([1, model.n_members]))) is not None:
        np.testing.assert_allclose(staged[-1], scores, atol=1e-9)


@for_every_model()
def test_an_unseen_category_is_missing(made, outputs):
    table, versions = mixed_table(outputs), []
    for value in (5, np.nan):
        x = table.x.copy("F")
        x[TEST, 3] = value
        altered = table.with_features(x, table.columns)
        versions.append(fitted(made, altered).predict(altered, TEST))
    np.testing.assert_allclose(*versions, atol=1e-12)


@for_every_model()
def test_copies_weights_and_absent_classes_are_handled(made, outputs):
    table, random = mixed_table(outputs), np.random.default_rng(1)
    rows = np.flatnonzero(table.y[:TRAINING] != 1) if outputs > 1 else np.arange(TRAINING)
    sample = Sample.of(random.choice(rows, len(rows)))
    scores = fitted(made, table, sample.reweighted(random.exponential(size=len(sample)))).predict(table, TEST)
    assert_proper(scores, table, len(TEST))
    if outputs > 1 and made.type != "column":
        assert not scores[:, 1].any()


@for_every_model(3)
def test_a_class_of_one_row_gets_probability_0_in_the_fold_that_tests_it(made, outputs):
    y = np.repeat(np.arange(outputs), [5, 1, 5])
    table = table_of(np.column_stack([y, y, y, np.arange(11)]), y, time=np.arange(11.0))
    found = fit_splits(build(made), table, make_splits(KFold(folds=5), table, 1), 1)
    assert_proper(found.scores, table, len(y))
    assert found.scores[found.rows == 5, 1] == 0


@for_every_model()
def test_a_sample_of_one_or_two_rows_gives_a_model(made, outputs):
    table = mixed_table(outputs)
    for rows in ([0], [table.y[:TRAINING].argmin(), table.y[:TRAINING].argmax()]):
        assert_proper(fitted(made, table, Sample.of(rows)).predict(table, TEST), table, len(TEST))


@for_every_model()
def test_it_learns(made, outputs):
    table = mixed_table(outputs)
    scores, y = fitted(made, table).predict(table, TEST), table.y[TEST]
    if kind_of(made.type) is KINDS["prior"]:
        np.testing.assert_allclose(scores[0], SPLIT.train.prior(table))
    elif outputs == 1:
        assert np.corrcoef(scores[:, 0], y)[0, 1] > 0.2
    else:
        assert scores[np.arange(len(y)), y].mean() > 1 / outputs
