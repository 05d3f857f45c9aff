import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy.special import expit, softmax

import foldwise
from foldwise.analyses.coefficients import coefficients
from foldwise.models.build import build
from foldwise.records.seeds import derive
from foldwise.settings.catalogue import Catalogue
from foldwise.settings.models import KINDS, recipe
from foldwise.settings.study import parse_study
from tests.made_tables import everything, table_of
from tests.saved.made_models import SEED, frame_of, save

RNG = np.random.default_rng(0)
X = np.column_stack([RNG.normal(170, 10, 300), RNG.integers(3, size=300), RNG.normal(0, 1e-3, 300)])
SCORE = 0.1 * (X[:, 0] - 170) + (X[:, 1] == 2) + RNG.logistic(size=300)


def formula(made, table, positive=None):
    return pd.DataFrame(coefficients(build(made), table, [], 1, positive)["coefficients"])


@pytest.mark.parametrize("kind", ["linear", "logistic"])
def test_unpenalised_coefficients_are_those_of_statsmodels(kind):
    y = SCORE if kind == "linear" else (SCORE > 0) * 1
    frame = pd.DataFrame(X, columns=list("abc")).assign(y=y)
    peer = (smf.ols if kind == "linear" else smf.logit)("y ~ a + C(b) + c", frame).fit(disp=False).params
    found = formula(recipe(kind, penalty=0), table_of(X, y, {1: 3}))
    expected = [peer["Intercept"], peer["a"], 0, peer["C(b)[T.1.0]"], peer["C(b)[T.2.0]"], peer["c"]]
    assert list(found.value) == pytest.approx(expected, rel=5e-3, abs=2e-3)
    assert list(found.level) == ["", "", "level 0", "level 1", "level 2", ""]
    assert found.per_sd[1] == pytest.approx(peer["a"] * X[:, 0].std(), rel=5e-3)


def test_the_log_odds_are_those_of_the_positive_class():
    table = table_of(X, (SCORE > 0) * 1)
    first, second = (formula(recipe("logistic"), table, name) for name in table.classes)
    assert (first["class"][0], list(first.value)) == ("class 0", pytest.approx(list(-second.value)))


@pytest.mark.parametrize("steps", [{}, {"select": {"k": 2}, "tune": {"select.k": [1, 2]}}])
@pytest.mark.parametrize(
    "kind", [name for name, kind in KINDS.items() if kind.linear and "classification" in kind.tasks]
)
def test_the_formula_gives_the_models_own_probabilities(kind, steps, tmp_path):
    x = X.copy()
    x[:20, 1] = np.nan
    table = table_of(x, np.digitize(SCORE, [-1, 1]), {1: 3})
    study = parse_study({"learners": {kind: steps}, "ensembles": []}, tmp_path, "s", "s")
    made = Catalogue(study).recipe(kind, "classification")
    levels = np.array([*table.columns[1].levels, "(missing)"])[np.nan_to_num(x[:, 1], nan=3).astype(int)]
    columns = {"": 1, "x0": x[:, 0], "x2": x[:, 2]}
    scores = [
        sum(term.value * (levels == term.level if term.level else columns[term.feature]) for term in own.itertuples())
        for _, own in formula(made, table).groupby("class")
    ]
    model = build(made).fit(table, everything(table), derive(1, "fit", 0, 0))
    assert pytest.approx(model.predict(table, np.arange(300)), abs=1e-6) == softmax(scores, axis=0).T


@pytest.mark.parametrize("calibrate", [None, "sigmoid"])
@pytest.mark.parametrize("positive", [0, 1])
def test_the_formula_is_that_of_the_saved_model_with_its_random_draws_and_its_calibration(
    calibrate, positive, tmp_path
):
    table = table_of(X[:, [0, 2]], (SCORE > 2.5) * 1)
    made = recipe("logistic", balance="undersample", calibrate=calibrate)
    save(tmp_path / "m", made, table)
    terms = [term["value"] for term in coefficients(build(made), table, [], SEED, f"class {positive}")["coefficients"]]
    saved = foldwise.load(tmp_path / "m").predict_proba(frame_of(table))[:, positive]
    np.testing.assert_allclose(expit(terms[0] + table.x @ terms[1:]), saved, atol=1e-4)
