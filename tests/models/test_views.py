import numpy as np

from foldwise.settings.models import recipe
from tests.made_tables import blobs, changed, predicted, table_of


def test_a_view_is_the_table_of_its_columns_whatever_the_target():
    x, y = blobs()
    table, made = table_of(x, y), changed(recipe("knn"), columns=("x3", "x1"))
    for target in (y, y[::-1]):
        expected = predicted(recipe("knn"), table_of(x[:, [1, 3]], target))
        np.testing.assert_array_equal(predicted(made, table.with_target(target, table.classes)), expected)
