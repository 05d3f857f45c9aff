import json
from pathlib import Path

import numpy as np
import pytest
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import foldwise
from foldwise.errors import StudyError
from foldwise.models.build import build
from foldwise.models.candidates import candidates
from foldwise.models.fitting import fit_splits
from foldwise.records.sample import Sample
from foldwise.records.seeds import derive
from foldwise.resampling.inner import inner_splits
from foldwise.settings.catalogue import Catalogue
from foldwise.settings.kind import Range
from foldwise.settings.models import KINDS, recipe
from foldwise.settings.study import parse_study
from foldwise.settings.tuning import Tuning
from foldwise.trees.tree import Tree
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


def automatic(task, **settings):
    return Catalogue(parse_study({"ensembles": {"mine": settings | {"tune": "auto"}}}, Path(), "s", "s")).recipe(
        "mine", task
    )


@pytest.mark.parametrize("name", [name for name, kind in KINDS.items() if kind.space])
def test_every_value_of_a_kinds_own_space_makes_a_learner(name):
    made = recipe(name, *[recipe("tree")] * (KINDS[name].role == "wraps"))
    for setting, values in KINDS[name].space.items():
        assert len({repr(vars(build(made.with_values({setting: value})))) for value in values}) == len(values)


def test_auto_leaves_alone_what_the_user_set():
    assert not automatic("regression", type="elastic_net", l1=0.5).tune
    made = automatic("regression", type="xgboost", params={"max_depth": 2})
    assert made.tuning.halving and set(made.tune) == set(KINDS["xgboost"].space) - {"max_depth"}
    assert set(foldwise.estimator("tree", tune="auto", max_depth=2).fit(*blobs()).chosen_) == {"min_leaf"}
    with pytest.raises(StudyError, match="only built-in models"):
        automatic("regression", type="sklearn.svm.SVR")


@pytest.mark.parametrize(
    ("name", "size"), [("gradient_boosting", "size"), ("xgboost", "n_estimators"), ("lightgbm", "n_estimators")]
)
def test_sizes_read_from_one_fit_give_the_choice_of_a_fit_for_each(name, size):
    table, sizes = table_of(*blobs(200, 2, gap=0.4)), [2, 5, 12, 30, 70]
    losses = []
    for each in sizes:
        learner = build(recipe(name).with_values({size: each}))
        splits = inner_splits(table, everything(table), 5, derive(1, "tuning"))
        found = [learner.fit(table, one.train, 1).predict(table, one.test)[:, 1] - table.y[one.test] for one in splits]
        losses.append((np.concatenate(found) ** 2).sum())
    assert chosen(tuned(recipe(name), "brier", **{size: sizes}), table) == {size: sizes[np.argmin(losses)]}


@pytest.mark.parametrize("rows", [400, 12_000])
def test_halving_finds_the_depth_that_a_table_needs_in_few_fits(rows, monkeypatch):
    x = np.random.default_rng(0).normal(size=(rows, 3))
    table, fitted, fit = (
        table_of(x, (x > 0) @ [4.0, 2, 1] + np.random.default_rng(1).normal(size=rows) / 2),
        [],
        Tree.fit,
    )
    monkeypatch.setattr(Tree, "fit", lambda *given: fitted.append(len(given[2])) or fit(*given))
    made = changed(recipe("tree"), tune={"max_depth": [1, 2, 3, 7, 9, 12, 15, 20]}, tuning=Tuning(halving=True))
    assert chosen(made, table) == {"max_depth": 3}
    assert sum(fitted) / rows == pytest.approx(1 + 0.8 * (8 + 4 + 2 + 1 if rows == 400 else 8 / 9 + 1 + 1), rel=0.01)


def test_auto_gives_noise_few_rounds_and_a_clean_curve_many():
    x = np.random.default_rng(0).normal(size=(200, 2))
    made = automatic("regression", type="gradient_boosting")
    assert chosen(made, table_of(x[:, :1], x[:, 1]))["size"] < 60
    assert chosen(made, table_of(x, np.sin(2 * x[:, 0]) + x[:, 1]))["size"] >= 100
