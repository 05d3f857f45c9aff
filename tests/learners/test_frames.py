import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.feature_selection import SelectKBest, chi2
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler

from foldwise.datasets.prepare import prepare
from foldwise.datasets.reading.dataframes import write_frame
from foldwise.errors import StudyError
from foldwise.learners.adapter import FrameAdapter
from foldwise.learners.foreign.raw_frame import frame_of, needs_raw_values
from foldwise.learners.imported import check, imported
from foldwise.settings.datasets import Request
from foldwise.store.objects import keep_object
from tests.made_tables import everything

RANDOM = np.random.default_rng(0)
X = pd.DataFrame(
    {
        "ward": pd.Categorical(RANDOM.choice(["east", "west", None], 80)),
        "stage": pd.Categorical(RANDOM.choice([1, 2, 10], 80)),
        "crp": np.where(RANDOM.random(80) < 0.2, np.nan, RANDOM.lognormal(size=80)),
        "age": RANDOM.integers(20, 90, 80),
        "zip": RANDOM.choice(["01", "10", None], 80),
        "insured": RANDOM.random(80) < 0.5,
        "seen": pd.to_datetime(RANDOM.integers(18_000, 19_000, 80), unit="D").as_unit("us"),
    }
)


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    write_frame(X.assign(y=RANDOM.integers(2, size=80)), path := tmp_path_factory.mktemp("frames") / "d.parquet")
    return prepare(Request(path=str(path), target="y", group="none"))[0]


def test_the_frame_is_the_users_own_without_the_features_that_foldwise_derived(table):
    assert len(table.columns) > X.shape[1]
    pd.testing.assert_frame_equal(frame_of(table, np.arange(5, 80)), X[5:].reset_index(drop=True))


@pytest.mark.parametrize(
    ("step", "needs"),
    [
        (StandardScaler(), False),
        (SelectKBest(k=2), False),
        (SelectKBest(chi2), True),
        (SimpleImputer(), True),
        (FunctionTransformer(np.log1p), True),
        (make_column_transformer((OneHotEncoder(), ["ward"])), True),
    ],
)
def test_a_pipeline_needs_raw_values_if_a_step_does(step, needs):
    pipeline = make_pipeline(step, LogisticRegression())
    assert needs_raw_values(pipeline) == needs_raw_values(GridSearchCV(pipeline, {})) == needs


def test_a_live_pipeline_gets_the_frame_unless_input_says_otherwise(table, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pipeline, bare = (keep_object(each) for each in (make_pipeline(LogisticRegression()), LogisticRegression()))
    assert (check(pipeline, {}).input, check(bare, {}).input) == ("frame", "encoded")
    assert check(bare, {"C": 2}).description == "LogisticRegression()"
    with pytest.raises(StudyError, match="give the model `input: encoded`"):
        imported(pipeline, {}).fit(table, everything(table), 1)
    fitted = imported(pipeline, {"logisticregression__C": 2}, "encoded").fit(table, everything(table), 1)
    assert fitted.estimator[-1].C == 2


def test_a_column_that_was_left_out_is_left_out_of_the_pipeline_too(table):
    def make():
        steps = (StandardScaler(), ["age", "patient_id"]), (OneHotEncoder(), ["leak"])
        return GridSearchCV(make_pipeline(make_column_transformer(*steps), LogisticRegression()), {}, cv=2)

    assert FrameAdapter("", make).fit(table, everything(table), 1).estimator.best_estimator_[-1].coef_.shape == (1, 1)


@pytest.fixture(scope="module")
def with_gaps(tmp_path_factory):
    """A user's X, and its table, which lacks two of the columns."""
    own = pd.DataFrame(RANDOM.normal(size=(80, 3)), columns=list("cab")).assign(kind=RANDOM.integers(3, size=80))
    own = own.assign(patient_id=np.arange(80), flat=1)[["patient_id", "c", "flat", "kind", "a", "b"]]
    whole = own.copy()
    whole.insert(2, "y", RANDOM.integers(2, size=80))
    write_frame(whole, path := tmp_path_factory.mktemp("frames") / "d.parquet")
    return own, prepare(Request(path=str(path), target="y", group="none"))[0]


@pytest.mark.parametrize(
    "asked", [[1, 4], np.array([3]), [-1], slice(3, None), slice("a", "b"), [False, True, False, True, False, False]]
)
def test_positions_mean_the_users_columns_though_the_audit_left_some_out(with_gaps, asked):
    def make():
        return make_pipeline(make_column_transformer((StandardScaler(), asked)), LogisticRegression())

    own, table = with_gaps
    found = FrameAdapter("", make).fit(table, everything(table), 1).predict(table, np.arange(80))
    np.testing.assert_allclose(found, make().fit(own, table.y).predict_proba(own))


def test_so_do_the_positions_of_an_estimators_categorical_columns(with_gaps):
    made = imported("sklearn.ensemble.HistGradientBoostingClassifier", {"categorical_features": [3], "max_iter": 1})
    fitted = made.fit(with_gaps[1], everything(with_gaps[1]), 1).estimator
    assert list(fitted.feature_names_in_[fitted.is_categorical_]) == ["kind"]
