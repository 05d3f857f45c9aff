import json
from pkgutil import resolve_name

import numpy as np
import pytest
from sklearn.metrics import cohen_kappa_score

from foldwise.analyses.learning_curve import thinned
from foldwise.analyses.noise import flipped
from foldwise.models.build import build
from foldwise.models.fitting import fit_splits
from foldwise.records.tables import COLUMNS
from foldwise.resampling.inner import inner_splits
from foldwise.settings.analyses import ANALYSES
from foldwise.settings.models import KINDS, recipe
from tests.made_tables import blobs, changed, everything, halves, table_of

X, Y = blobs(200, gap=1.5)
CLASSES, VALUES = table_of(X, Y), table_of(X, X[:, 0] + 0.3 * np.sin(np.arange(200)))


def splits_of(table):
    return inner_splits(table, everything(table), 3, 0)


def analysed(name, made, table=CLASSES, splits=None, **settings):
    settings = ANALYSES[name](**settings).model_dump(exclude={"splits"})
    found = resolve_name(ANALYSES[name].implementation)(build(made), table, splits or splits_of(table), 4, **settings)
    for table_name, rows in json.loads(json.dumps(found, allow_nan=False)).items():
        assert all(tuple(row) == COLUMNS[table_name][3:] for row in rows)
    return found[name]


def estimate(made, table=CLASSES):
    found = fit_splits(build(made), table, splits_of(table), 4)
    y = table.y[found.rows]
    return pytest.approx(
        np.mean((found.scores[:, 0] - y) ** 2) ** 0.5 if table.is_regression else np.mean(found.labels != y)
    )


def small(kind, size=6):
    if "params" in KINDS[kind].model_fields:
        return recipe(kind, params={"iterations" if kind == "catboost" else "n_estimators": size})
    if KINDS[kind].role == "combines":
        made = recipe(kind, recipe("lda"), recipe("knn"))
        return changed(made, final=recipe("lda")) if kind == "stacking" else made
    return recipe(kind, *[recipe("stump")] * (KINDS[kind].role == "wraps"), size=size)


def test_noise_starts_at_the_studys_own_error_and_hurts_one_neighbour():
    made = recipe("bagging", recipe("knn", k=1), size=3)
    clean, noisy = analysed("noise", made, levels=[0.3, 0])
    assert clean["value"] == estimate(made)
    assert noisy["value"] > clean["value"] + 0.15


def test_exactly_that_share_of_training_labels_is_flipped_and_no_test_label():
    few, many = (np.flatnonzero(flipped(CLASSES, halves(CLASSES), share, 0).y != Y) for share in (0.1, 0.2))
    assert (len(few), len(many)) == (10, 20)
    assert set(few) < set(many) < set(range(100))


@pytest.mark.parametrize("kind", [name for name, kind in KINDS.items() if ANALYSES["size"].applies_to(kind)])
def test_the_size_curve_ends_at_the_studys_own_estimate(kind):
    for table in (CLASSES, VALUES)[: len(KINDS[kind].tasks)]:
        curve = analysed("size", small(kind), table)
        assert [row["members"] for row in curve] == [1, 2, 3, 4, 5, 6]
        assert curve[-1]["value"] == estimate(small(kind), table)


def test_the_size_curve_passes_through_smaller_fits():
    assert analysed("size", small("xgboost"), VALUES)[2]["value"] == estimate(small("xgboost", 3), VALUES)


def test_the_learning_curve_falls_to_the_studys_own_estimate():
    first, last = analysed("learning_curve", recipe("knn"), VALUES, shares=[0.1, 1])
    assert (first["rows"], last["rows"], last["measure"]) == (13, 133, "rmse")
    assert first["value"] > last["value"] == estimate(recipe("knn"), VALUES)


def test_thinning_keeps_groups_whole_and_classes_balanced():
    groups = np.arange(240) // 4
    table = table_of(np.zeros((240, 1)), groups % 3, groups=groups)
    less, more = (thinned(table, halves(table), share, 0).train.rows for share in (0.2, 0.5))
    assert set(np.bincount(groups[less])) == {0, 4}
    assert np.bincount(table.y[less]).tolist() == [8, 8, 8]
    assert set(less) < set(more)


def test_diversity_gives_cohens_kappa_and_the_mean_error():
    members = recipe("lda"), recipe("knn", k=1)
    a, b = (fit_splits(build(member), CLASSES, splits_of(CLASSES), 4) for member in members)
    (pair,) = analysed("diversity", recipe("vote", *members))
    assert pair["kappa"] == pytest.approx(cohen_kappa_score(a.labels, b.labels))
    assert pair["error"] == pytest.approx(np.mean([a.labels != Y[a.rows], b.labels != Y[b.rows]]))


@pytest.mark.parametrize("kind", [name for name, kind in KINDS.items() if ANALYSES["diversity"].applies_to(kind)])
def test_diversity_has_pairs_for_every_ensemble_and_caps_them(kind):
    pairs = analysed("diversity", small(kind, 4 if kind == "experts" else 40))
    if kind == "auto":  # It chooses its own members.
        assert 0 < len(pairs) <= 300
    else:
        assert len(pairs) == (6 if kind == "experts" else 1 if KINDS[kind].role == "combines" else 300)


@pytest.mark.parametrize("name", ["learning_curve", "size"])
def test_a_curve_ends_at_the_error_of_the_models_own_threshold(name):
    table, made = table_of(X, Y % 2), recipe("forest", size=7, threshold=0.05)
    assert analysed(name, made, table)[-1]["value"] == estimate(made, table)
