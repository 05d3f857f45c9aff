"""Whole studies of objects from a script."""

import subprocess
import sys
import warnings
from copy import deepcopy

import numpy as np
import pandas as pd
import pytest
from scipy.stats import rankdata
from sklearn import calibration, dummy, ensemble, linear_model, multiclass, naive_bayes, semi_supervised, svm
from sklearn import model_selection as selection
from sklearn.discriminant_analysis import QuadraticDiscriminantAnalysis
from sklearn.feature_selection import RFE
from sklearn.neighbors import KNeighborsClassifier, NearestCentroid
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

import foldwise
from foldwise.records.predictions import Predictions
from foldwise.store.columnar import read_predictions
from tests.made_tables import blobs


def estimators():
    import catboost
    import imblearn
    import lightgbm
    import xgboost

    line, bayes, seeded = linear_model.LogisticRegression(), naive_bayes.GaussianNB(), {"random_state": 0}
    tree, few = DecisionTreeClassifier(max_depth=3, **seeded), {"n_estimators": 4, **seeded}
    pair = [("line", line), ("near", KNeighborsClassifier())]
    quiet = {"verbose": False, "allow_writing_files": False, "thread_count": 1}
    return {
        "fixed_threshold": selection.FixedThresholdClassifier(line, threshold=0.1),
        "first_is_positive": selection.FixedThresholdClassifier(bayes, threshold=0.95, pos_label=1),
        "tuned_threshold": selection.TunedThresholdClassifierCV(line, thresholds=9, cv=2),
        "grid": selection.GridSearchCV(svm.SVC(), {"C": [0.1, 10]}, cv=2),
        "random_search": selection.RandomizedSearchCV(tree, {"max_depth": [1, 2, 5]}, n_iter=2, cv=2, **seeded),
        "calibrated": calibration.CalibratedClassifierCV(svm.LinearSVC(**seeded), cv=2),
        "weighted_svm": svm.SVC(class_weight={2: 6}),
        "nu_svm": svm.NuSVC(nu=0.2),
        "sgd": linear_model.SGDClassifier(alpha=1e-6, **seeded),
        "saturated": linear_model.SGDClassifier(loss="modified_huber", alpha=1e-6, **seeded),
        "ridge": linear_model.RidgeClassifier(class_weight="balanced"),
        "perceptron": linear_model.Perceptron(**seeded),
        "bagging": ensemble.BaggingClassifier(KNeighborsClassifier(), **few),
        "adaboost": ensemble.AdaBoostClassifier(**few),
        "forest": ensemble.RandomForestClassifier(class_weight={1: 1, 2: 4}, **few),
        "hard_vote": ensemble.VotingClassifier(pair),
        "soft_vote": ensemble.VotingClassifier(pair, voting="soft"),
        "stacking": ensemble.StackingClassifier(pair, final_estimator=svm.LinearSVC(**seeded), cv=2),
        "one_vs_rest": multiclass.OneVsRestClassifier(svm.SVC()),
        "one_vs_one": multiclass.OneVsOneClassifier(line),
        "output_codes": multiclass.OutputCodeClassifier(line, code_size=3, **seeded),
        "elimination": RFE(line, n_features_to_select=2),
        "self_training": semi_supervised.SelfTrainingClassifier(bayes),
        "centroid": make_pipeline(StandardScaler(), NearestCentroid()),
        "quadratic": QuadraticDiscriminantAnalysis(),
        "constant": dummy.DummyClassifier(strategy="constant", constant=2),
        "lightgbm": lightgbm.LGBMClassifier(class_weight={2: 4}, verbose=-1, n_jobs=1, **few),
        "catboost": catboost.CatBoostClassifier(class_weights={2: 4, 1: 1}, **quiet, **few),
        "xgboost": multiclass.OneVsRestClassifier(xgboost.XGBClassifier(n_jobs=1, **few)),
        "smote": imblearn.pipeline.make_pipeline(
            imblearn.over_sampling.SMOTE(sampling_strategy={2: 90}, **seeded), line
        ),
        "balanced_forest": imblearn.ensemble.BalancedRandomForestClassifier(**few),
        "rus_boost": imblearn.ensemble.RUSBoostClassifier(tree, **few),
        "easy": imblearn.ensemble.EasyEnsembleClassifier(estimator=bayes, **few),
    }


def own_ranking(model, X):
    """The scores of the label 2, where it gives any. Margins order what the probabilities tie."""
    keys = [model.decision_function(X)] if hasattr(model, "decision_function") else []
    if hasattr(model, "predict_proba"):
        chances = model.predict_proba(X)[:, list(model.classes_).index(2)]
        return keys[0] if keys and chances.max() == 1 else chances
    return keys[0] if keys else None


def test_every_foreign_estimator_gives_the_labels_and_the_ranking_that_it_gives_by_itself(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    x, classes = blobs(160, 4, gap=0.8)
    X, y = pd.DataFrame(x * [1, 3, 1, 2], columns=["d", "b", "c", "a"]), 1 + (classes == 0)
    models, splitter = estimators(), selection.StratifiedKFold(2, shuffle=True, random_state=0)
    learners = {name: {"type": model, "input": "frame"} for name, model in models.items()}
    others = {"ensembles": [], "references": [], "analyses": [], "figures": {"formats": []}}
    foldwise.run(X, target=y, learners=learners, resampling=splitter, cores=1, **others)
    assert len(models) >= 25
    for name, model in models.items():
        blocks = sorted(tmp_path.glob(f"results/**/predictions/*/*/{name}/*.parquet"))
        found = Predictions.joined([read_predictions(path) for path in blocks])
        for fold, (train, test) in enumerate(splitter.split(X, y)):
            with warnings.catch_warnings(action="ignore"):
                own = deepcopy(model).fit(X.iloc[train], y[train])
            part, ranking = slice(*found.offsets[fold : fold + 2]), own_ranking(own, X.iloc[test])
            assert found.rows[part].tolist() == test.tolist(), name
            assert (found.labels[part] + 1).tolist() == np.ravel(own.predict(X.iloc[test])).tolist(), name
            if ranking is None:
                assert np.isnan(found.scores).all(), name
            else:
                assert rankdata(found.scores[part, 1]).tolist() == rankdata(ranking).tolist(), name


NOTEBOOK = """
import numpy as np, pandas as pd, foldwise
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.ensemble import RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder

random = np.random.default_rng(0)
X = pd.DataFrame(
    {
        "ward": pd.Categorical(random.choice(["east", "west", "north"], 120)),
        "crp": np.where(random.random(120) < 0.2, np.nan, random.lognormal(2, 1, 120)),
        "age": random.integers(20, 90, 120),
        "sex": random.choice(["f", "m", None], 120),
    }
)
y = np.where(np.log(X["crp"].fillna(5)) + (X["ward"] == "east") + random.normal(size=120) > 2.5, "ill", "well")

class Cut(ClassifierMixin, BaseEstimator):
    def fit(self, X, y):
        self.classes_ = np.unique(y)
        return self

    def predict(self, X):
        return self.classes_[(X[:, 0] > 0.25).astype(int)]

columns = make_column_transformer(
    (make_pipeline(SimpleImputer(strategy="median"), FunctionTransformer(lambda x: np.log1p(x))), ["crp"]),
    (OneHotEncoder(handle_unknown="ignore"), make_column_selector(dtype_include="category")),
    (OneHotEncoder(handle_unknown="ignore"), ["sex"]),
    remainder="passthrough",
)
line = make_pipeline(columns, LogisticRegression(C=3))
forest = make_pipeline(columns, RandomForestClassifier(5, random_state=0))
folds = StratifiedKFold(3, shuffle=True, random_state=0)
tables = foldwise.run(
    X, target=y, name="live", learners={"line": line, "forest": forest, "cut": Cut()}, ensembles=[], references=[],
    analyses=[], resampling={"cv": folds}, measures=["auc", "error"], figures={"formats": []}, cores=1,
)
values = tables.estimates.set_index(["model", "measure"])["value"]
for name, model in (("line", line), ("forest", forest)):
    assert abs(values[name, "auc"] - cross_val_score(model, X, y, cv=folds, scoring="roc_auc").mean()) < 1e-9
    assert abs(1 - values[name, "error"] - cross_val_score(model, X, y, cv=folds).mean()) < 1e-9
assert not len(tables.problems.query("kind == 'failed'"))
"""


def test_a_scripts_pipelines_match_cross_val_score_and_only_what_changed_is_fitted_again(folder):
    def fitted_by(script):
        (folder / "script.py").write_text(script)
        before = folder.blocks()
        subprocess.run([sys.executable, "script.py"], cwd=folder.path, check=True)
        new = {name for name, _ in folder.blocks().items() - before.items()}
        return {path.parent.name for path in folder.path.glob("results/**/*.parquet") if path.name in new}

    assert fitted_by(NOTEBOOK) == {"line", "forest", "cut", "prior"}
    methods = (folder / "reports/live/methods.tex").read_text()
    assert "LogisticRegression(C=3)" in methods and "foldwise_live" not in methods.replace("\\", "")
    assert fitted_by("\n\n" + NOTEBOOK.replace("C=3", "C=2").replace("> 0.25", "> 0.5")) == {"line", "cut"}


def test_a_misspelt_column_stops_the_study(tmp_path, monkeypatch):
    from sklearn.compose import make_column_transformer

    monkeypatch.chdir(tmp_path)
    x, y = blobs(columns=2)
    picky = make_pipeline(make_column_transformer((StandardScaler(), ["dose", "agee"])), naive_bayes.GaussianNB())
    with pytest.raises(foldwise.StudyError, match=r"learners.GaussianNB: it picks the column 'agee'.*mean 'age'"):
        foldwise.run(pd.DataFrame(x, columns=["age", "dose"]), target=y, learners=[picky], effort="quick")
