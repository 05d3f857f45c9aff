"""The conformance test's models, saved; and their rows as a user's DataFrame."""

import numpy as np
import pandas as pd

from foldwise.datasets.features import Feature, Features
from foldwise.datasets.reading.cells import from_values
from foldwise.datasets.typing.categories import categorise
from foldwise.saved.saving import fit_and_save
from foldwise.settings.datasets import Summary
from foldwise.settings.outline import DatasetOutline, Judging

SEED = 7


def save(path, made, table, **judging):
    features = Features(
        tuple(
            Feature(each.name, "category", categorise(from_values(list(each.levels)))[0])
            if each.levels
            else Feature(each.name)
            for each in table.columns
        ),
        tuple(map(Feature, table.aside)),
    )
    summary = Summary(
        task="classification" if table.classes else "regression",
        target="y",
        rows=len(table),
        features=[each.name for each in table.columns],
        group="patient",
        time="day",
    )
    judging = Judging(**{"measure": "error", "seed": SEED} | judging)
    dataset = DatasetOutline(name="d", summary=summary, judging=judging, schemes=())
    return fit_and_save(path, made, table, features, dataset, {"model": "m", "reading": {"header": True}})


def frame_of(table):
    columns = {
        each.name: pd.Categorical.from_codes(np.nan_to_num(values, nan=-1).astype(int), each.levels).astype(object)
        if each.levels
        else values
        for each, values in zip(table.columns, table.x.T, strict=True)
    }
    return pd.DataFrame(columns | dict(table.aside) | {"patient": table.groups, "day": table.time})


def scores_of(saved, frame):
    return saved._of_frame(frame)[0]
