"""What all the ensembles that grow by members have in common."""

import pickle
from dataclasses import dataclass, replace

import numpy as np
import pytest

from foldwise.ensembles import committee
from foldwise.ensembles.adaboost import AdaBoost
from foldwise.ensembles.arcing import Arcing
from foldwise.ensembles.bagging import bagging, forest, subspace
from foldwise.ensembles.gradient_boosting import GradientBoosting
from foldwise.records.sample import Sample
from foldwise.records.table import Column
from foldwise.trees.tree import Tree, stump
from tests.trees.naive_tree import messy_table

ENSEMBLES = {
    "bagging": bagging(Tree(), 8),
    "vote": bagging(Tree(3), 8, "vote"),
    "pruned": bagging(Tree(prune=True), 3),
    "subspace": subspace(Tree(), 8),
    "forest": forest(8),
    "arcing": Arcing(Tree(), 8),
    "reweighted": AdaBoost(stump(), 8),
    "resampled": AdaBoost(Tree(), 8),
    "gradient": GradientBoosting(8),
}
CASES = [(name, classes) for name in ENSEMBLES for classes in (0, 2, 5) if classes or name != "arcing"]
TRAIN, TEST = Sample.of(np.arange(400)), np.arange(400, 500)


@dataclass
class Plain:
    """Hides a learner's own trainer."""

    learner: Tree

    def fit(self, table, sample, seed):
        return self.learner.fit(table, sample, seed)


@pytest.mark.parametrize(("name", "classes"), CASES)
def test_nothing_about_other_test_rows_moves_a_prediction_by_one_bit(name, classes):
    table, other = messy_table(0, 500, classes, levels=40), messy_table(1, 500, classes, levels=40)
    x, y = np.vstack([table.x[:410], other.x[410:]]), np.append(table.y[:400], other.y[400:])
    # New levels shift the codes of a category, and take it past the most that a mask holds.
    x[:, 4] += 30
    x[410:, 4] -= 30
    columns = (*table.columns[:4], Column("x4", tuple(map(str, range(70)))), *table.columns[5:])
    changed = table.with_features(x, columns).with_target(y, table.classes)
    a, b = ENSEMBLES[name].fit(table, TRAIN, 1), ENSEMBLES[name].fit(changed, TRAIN, 1)
    assert np.array_equal(a.predict(table, TEST)[:10], b.predict(changed, TEST)[:10])


@pytest.mark.parametrize(("name", "classes"), [case for case in CASES if case[0] not in ("gradient", "subspace")])
def test_the_trees_own_trainer_gives_what_its_plain_fit_gives(name, classes):
    table, ensemble = messy_table(0, 500, classes), ENSEMBLES[name]
    table = table.with_features(table.x.round(1), table.columns)
    own, plain = (each.fit(table, TRAIN, 1) for each in (ensemble, replace(ensemble, learner=Plain(ensemble.learner))))
    assert np.allclose(own.predict(table, TEST), plain.predict(table, TEST))


@pytest.mark.parametrize(("name", "classes"), CASES)
def test_a_stage_is_the_smaller_ensemble(name, classes, monkeypatch):
    table, ensemble = messy_table(0, 500, classes), ENSEMBLES[name]
    model = ensemble.fit(table, TRAIN, 1)
    expected = [model.predict(table, TEST), replace(ensemble, size=2).fit(table, TRAIN, 1).predict(table, TEST)]
    monkeypatch.setattr(committee, "BLOCK_VALUES", 250)
    assert np.array_equal(model.staged_predictions(table, TEST, np.array([1000, 2])), expected)


@pytest.mark.parametrize(("name", "classes"), CASES)
def test_a_pickled_model_predicts_another_table(name, classes):
    table = messy_table(0, 500, classes)
    model, fresh = ENSEMBLES[name].fit(table, TRAIN, 1), table.with_features(table.x[TEST], table.columns)
    assert np.array_equal(pickle.loads(pickle.dumps(model)).predict(fresh, np.arange(100)), model.predict(table, TEST))
    assert model.predict(table, TEST[:0]).shape == (0, table.outputs)
    assert model.size >= model.n_members > 1 and model.calibrated


@pytest.mark.parametrize("name", ENSEMBLES)
@pytest.mark.parametrize("present", [[3], [1, 4], [0, 2, 3]])
def test_a_class_that_the_sample_lacks_gets_no_probability(name, present):
    table = messy_table(0, 200, 5)
    model = ENSEMBLES[name].fit(table, Sample.of(np.flatnonzero(np.isin(table.y, present))), 1)
    scores = model.predict(table, np.arange(200))
    assert np.allclose(scores[:, present].sum(axis=1), 1) and not np.delete(scores, present, axis=1).any()


@pytest.mark.parametrize("name", [name for name in ENSEMBLES if name != "arcing"])
@pytest.mark.parametrize("rows", [1, 50])
def test_a_constant_target_is_predicted(name, rows):
    table = messy_table(0, 50, 0).with_target(np.full(50, 0.1), ())
    assert np.allclose(ENSEMBLES[name].fit(table, Sample.of(np.arange(rows)), 1).predict(table, np.arange(50)), 0.1)
