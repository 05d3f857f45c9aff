from dataclasses import replace

import numpy as np

from foldwise.records.table import Factor
from foldwise.statistics.participants import participants
from tests.made_tables import table_of


def test_numbers_have_quartiles_and_categories_counts_in_each_part():
    x = [[10, 0], [20, 1], [np.nan, 1], [30, np.nan], [50, 1], [99, 0]]
    lab = Factor("lab", ("north", "south"), np.array([0, 0, 0, 1, 1, 1]))
    table = replace(table_of(x, [0, 0, 1, 1, 1, 0], {1: 2}, held_out=1), site=lab)
    found = participants(table, "d", "y").set_index(["part", "variable", "level"])
    assert list(found.index.unique("part")) == ["all", "class 0", "class 1", "north", "south", "test set"]
    quartiles = ["rows", "low_quartile", "median", "high_quartile", "missing"]
    assert found.loc[("all", "x0", ""), quartiles].tolist() == [5, 17.5, 25, 35, 1]
    assert found.loc[("class 1", "x1", "level 1"), ["count", "share", "missing"]].tolist() == [2, 1, 1]
    assert (found["count"]["north", "y", "class 1"], found["median"]["test set", "x0", ""]) == (1, 99)


def test_rare_levels_are_counted_together_and_a_wide_table_gives_its_target_alone():
    codes = np.repeat(np.arange(20), np.arange(1, 21))
    found = participants(table_of(codes[:, None], codes % 2, {0: 20}), "d", "y").query("part == 'all'")
    assert found["count"].tolist()[2:] == [*range(10, 21), 45]
    assert set(participants(table_of(np.eye(70), np.arange(70) % 2), "d", "y").variable) == {"y"}
