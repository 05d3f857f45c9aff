"""A model whose labels are not those of its top scores keeps them wherever it is used."""

from dataclasses import replace

import numpy as np
import pytest

import foldwise
from foldwise.ensembles.fixed_rules import combine_stored
from foldwise.models.build import build
from foldwise.models.fitting import fit_splits
from foldwise.models.positive import PositiveSecond
from foldwise.settings.models import recipe
from foldwise.settings.tuning import Tuning
from tests.made_tables import blobs, changed, halves, table_of

PARAMS = {"estimator": {"type": "sklearn.linear_model.LogisticRegression"}, "threshold": 0.05}
EAGER = recipe("sklearn.model_selection.FixedThresholdClassifier", params=PARAMS)
X, Y = blobs(200, 2, gap=0.6)
TABLE = table_of(X, Y)


def stored(made, table=TABLE):
    return fit_splits(build(made), table, [halves(table)], 1)


def test_they_are_stored_beside_the_scores():
    found = stored(EAGER)
    assert np.array_equal(found.labels, found.scores[:, 1] > 0.05)
    assert (found.labels != found.scores.argmax(axis=1)).mean() > 0.2
    assert found.has_threshold.all()
    assert not stored(recipe("sklearn.svm.SVC")).has_threshold.any()


@pytest.mark.parametrize(
    "made",
    [
        changed(EAGER, columns=("x0", "x1")),
        changed(EAGER, tune={"threshold": [0.05]}),
        changed(recipe("stacking", recipe("lda"), recipe("knn")), final=EAGER),
    ],
)
def test_they_pass_through_a_model_that_stands_for_it(made):
    found = stored(made)
    assert np.array_equal(found.labels, found.scores[:, 1] > 0.05)
    assert found.has_threshold.all()


def test_they_are_swapped_back_with_the_classes():
    found = fit_splits(PositiveSecond(build(EAGER), "class 0"), TABLE, [halves(TABLE)], 1)
    assert np.array_equal(found.labels == 0, found.scores[:, 0] > 0.05)


def test_tuning_judges_them():
    made = changed(EAGER, tune={"threshold": [0.9, 0.02]}, tuning=Tuning(measure="sensitivity"), positive="class 1")
    assert stored(made).chosen[0] == '{"threshold": 0.02}'


def test_they_are_what_votes():
    members = (EAGER, EAGER, recipe("lda"))
    vote, own = recipe("vote", *members), stored(EAGER).labels
    assert np.array_equal(stored(vote).labels, own)
    assert np.array_equal(combine_stored(vote, [stored(each) for each in members]).labels, own)
    assert np.array_equal(stored(recipe("subspace", EAGER, size=2, features="all", rule="vote")).labels, own)
    assert np.array_equal(
        stored(recipe("fusion", EAGER, rule="vote"), replace(TABLE, groups=np.arange(200))).labels, own
    )


def test_the_estimator_prefers_them_to_the_datasets_threshold(tmp_path):
    (study := tmp_path / "study.yaml").write_text("datasets: {d: {path: d.csv, target: y, threshold: 0.9}}")
    model = foldwise.estimator(EAGER.type, study=study, params=PARAMS).fit(X, Y)
    assert np.array_equal(model.predict(X), model.predict_proba(X)[:, 1] > 0.05)
