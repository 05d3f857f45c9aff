import json

import numpy as np
import pytest
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from foldwise.models.build import build
from foldwise.models.candidates import candidates
from foldwise.models.fitting import fit_splits
from foldwise.records.sample import Sample
from foldwise.records.seeds import derive
from foldwise.resampling.inner import inner_splits
from foldwise.settings.models import Range, Tuning, recipe
from tests.made_tables import blobs, changed, everything, halves, predicted, table_of


def tuned(made, measure=None, **tune):
    return changed(made, tune=tune, tuning=Tuning(measure=measure))


def chosen(made, table, sample=None):
    return build(made).fit(table, sample or everything(table), 1).chosen


@pytest.mark.parametrize(("measure", "scoring"), [(None, "accuracy"), ("auc", "roc_auc"), ("brier", "neg_brier_score")])
def test_it_picks_what_a_grid_search_picks_on_the_same_folds(measure, scoring):
    x, y = blobs(200, 2, seed=3)
    table, grid = table_of(x, y), [1, 3, 9, 27, 81]
    folds = [(each.train.rows, each.test) for each in inner_splits(table, everything(table), 5, derive(1, "tuning"))]
    peer = make_pipeline(StandardScaler(), KNeighborsClassifier())
    search = GridSearchCV(peer, {"kneighborsclassifier__n_neighbors": grid}, cv=folds, scoring=scoring).fit(x, y)
    assert chosen(tuned(recipe("knn"), measure, k=grid), table) == {"k": grid[search.best_index_]}


def test_the_winner_is_refitted_on_the_whole_sample():
    table, made = table_of(*blobs()), tuned(recipe("knn"), k=[1, 9, 70])
    best = chosen(made, table, halves(table).train)
    np.testing.assert_array_equal(predicted(made, table), predicted(recipe("knn", **best), table))


def test_a_key_that_is_no_setting_goes_to_params():
    made = tuned(recipe("sklearn.svm.SVC", params={"kernel": "poly"}), C=[1e-9, 10])
    table = table_of(*blobs(100, gap=3))
    model = build(made).fit(table, everything(table), 1)
    assert (model.chosen, model.model.estimator.C, model.model.estimator.kernel) == ({"C": 10}, 10, "poly")


def test_the_positive_class_steers_a_one_sided_measure():
    x, y = blobs(200, 2, gap=0)
    made = tuned(
        recipe("sklearn.dummy.DummyClassifier", params={"strategy": "constant"}), "sensitivity", constant=[0, 1]
    )
    for k in (0, 1):
        assert chosen(changed(made, positive=f"class {k}"), table_of(x, y)) == {"constant": k}


def test_the_choice_shows_through_views_fusion_and_a_final_learner():
    table, inner = table_of(*blobs()), tuned(recipe("knn"), k=[3])
    assert chosen(recipe("fusion", changed(inner, columns=("x0",))), table) == {"k": 3}
    assert chosen(changed(recipe("stacking", recipe("lda")), final=inner), table) == {"final.k": 3}


def test_copies_of_a_row_do_not_make_one_neighbour_look_good():
    table, random = table_of(*blobs(300, 2, gap=0)), np.random.default_rng(0)
    made = tuned(recipe("knn"), "brier", k=[1, 40])
    assert chosen(made, table, Sample.of(random.choice(300, 1200))) == {"k": 40}


def test_tuning_on_5000_noise_features_stays_at_chance():
    made, wrong = tuned(recipe("logistic"), penalty=[0.1, 10, 1000]), []
    for seed in range(3):
        table = table_of(*blobs(60, 2, 5000, seed, gap=0))
        found = fit_splits(build(made), table, inner_splits(table, everything(table), 3, 0), 1)
        wrong.append(found.labels != table.y[found.rows])
    assert np.mean(wrong) == pytest.approx(0.5, abs=0.12)


def test_a_random_search_draws_distinct_json_values_within_the_ranges():
    space = {"k": Range(low=1, high=3), "rate": Range(low=1e-4, high=1.0, log=True), "rule": ["a", "b"]}
    drawn = json.loads(json.dumps(candidates(space, 400, np.random.default_rng(0))))
    assert {each["k"] for each in drawn} == {1, 2, 3}
    assert np.median([each["rate"] for each in drawn]) == pytest.approx(0.01, rel=0.8)
    assert len(candidates(space, None, np.random.default_rng(0))) == 20
    assert len(candidates({"k": space["k"]}, None, np.random.default_rng(0))) == 3
    assert len({each["k"] for each in candidates({"k": list(range(10))}, 9, np.random.default_rng(0))}) == 9
