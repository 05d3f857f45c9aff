"""No built-in model cares in which unit, or from which origin, the target or a feature is measured."""

from dataclasses import replace

import numpy as np
import pytest

from foldwise.settings.models import KINDS
from tests.models.test_conformance import TEST, cases, fitted, mixed_table

CHANGES = [(1e-4, 0), (1e-30, 0), (1e30, 0), (1, 1e9), (1e-3, -1e4)]


def for_every_built_in_model(*widths):
    found = [
        pytest.param(made, outputs, id=f"{name}-{outputs}")
        for outputs in widths
        for name, made in cases("regression" if outputs == 1 else "classification")
        if all(part.type in KINDS for part in made.parts())
    ]
    return pytest.mark.parametrize(("made", "outputs"), found)


def assert_alike(found, expected, change):
    np.testing.assert_allclose(found, expected, atol=1e-4, err_msg=f"unit and origin {change}")


@for_every_built_in_model(1, 2)
def test_a_features_unit_and_origin_change_no_prediction(made, outputs):
    table = mixed_table(outputs)
    expected = fitted(made, table).predict(table, TEST)
    for unit, origin in CHANGES:
        x = table.x.copy("F")
        x[:, 0] = x[:, 0] * unit + origin
        changed = table.with_features(x, table.columns)
        assert_alike(fitted(made, changed).predict(changed, TEST), expected, (unit, origin))


@for_every_built_in_model(1)
def test_predictions_follow_the_targets_unit_and_origin(made, outputs):
    table = mixed_table(outputs)
    expected = fitted(made, table).predict(table, TEST)
    for unit, origin in CHANGES:
        changed = replace(table, y=table.y * unit + origin, aside={"score": table.aside["score"] * unit + origin})
        assert_alike((fitted(made, changed).predict(changed, TEST) - origin) / unit, expected, (unit, origin))
