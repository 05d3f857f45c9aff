"""A study's verdicts do not depend on the unit or the origin of its target."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from foldwise.models.build import build
from foldwise.models.fitting import fit_splits
from foldwise.resampling.splits import make_splits
from foldwise.settings.models import recipe
from foldwise.settings.schemes import SCHEMES
from foldwise.statistics.evaluate import evaluate
from tests.made_tables import blobs, table_of
from tests.statistics.panels import panel_of

MODELS = [recipe("prior"), recipe("linear"), recipe("stump"), recipe("xgboost", params={"n_estimators": 9})]


@pytest.mark.parametrize(("scheme", "settings"), [("holdout", {}), ("kfold", {"folds": 4}), ("nested", {"repeats": 1})])
def test_the_verdicts_survive_a_change_of_unit_or_origin(scheme, settings):
    x, _ = blobs(160)
    table = table_of(x[:, :3], x[:, 0] + np.abs(x[:, 1]) + 0.3 * x[:, 3])

    def tables(unit, origin):
        changed = replace(table, y=table.y * unit + origin)
        splits = make_splits(SCHEMES[scheme](**settings), changed, 1)
        return evaluate(
            panel_of(changed, {each.type: fit_splits(build(each), changed, splits, 1) for each in MODELS}, scheme)
        )

    expected = tables(1, 0)
    assert expected["comparisons"]["verdict"].nunique() > 1
    for change in ((1e-4, 0), (1e-20, 0), (1e20, 0), (1, 1e9)):
        found = tables(*change)
        for name, columns in (
            ("comparisons", ["verdict", "p"]),
            ("shortlist", ["on_shortlist"]),
            ("choice", ["recommended"]),
        ):
            ours, theirs = (each[name].query("measure == 'rmse'")[columns] for each in (found, expected))
            assert len(ours)
            pd.testing.assert_frame_equal(ours, theirs, rtol=1e-2, obj=f"{name} at {change}")
