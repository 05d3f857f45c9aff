"""Some rows of a table as a table of their own."""

import numpy as np

from foldwise.records.arrays import Floats, Ints
from foldwise.records.table import Column, Table


def excerpt(table: Table, rows: Ints, x: Floats, columns: tuple[Column, ...]) -> Table:
    """These rows' targets, groups, times and scores, with `x` as their features."""
    return Table(
        x=np.asfortranarray(x),
        y=table.y[rows],
        columns=columns,
        classes=table.classes,
        groups=None if table.groups is None else table.groups[rows],
        group_names=table.group_names,
        time=None if table.time is None else table.time[rows],
        aside={name: values[rows] for name, values in table.aside.items()},
    )
