import numpy as np
import pytest

from foldwise.ensembles.rules import combine
from foldwise.settings.models import recipe
from tests.made_tables import error_of, halves, predicted, table_of

RULES = ["mean", "sum", "product", "vote"]


def repeated_measurements(groups, each=5):
    """Each half holds whole groups, in no order."""
    random = np.random.default_rng(0)
    group = np.concatenate([random.permutation(half) for half in np.split(np.arange(groups).repeat(each), 2)])
    y = (random.random(groups) < 0.4).astype(int)[group]
    return table_of(random.normal(size=(len(y), 2)) + 0.8 * y[:, None], y, groups=group, time=random.random(len(y)))


@pytest.mark.parametrize("rule", RULES)
def test_fusion_beats_a_single_measurement(rule):
    table = repeated_measurements(400)
    assert error_of(recipe("fusion", recipe("lda"), rule=rule), table) < error_of(recipe("lda"), table) - 0.07


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize("window", [None, 1, 3])
def test_a_row_gets_the_rule_over_its_groups_latest_measurements(rule, window):
    table = repeated_measurements(20)
    split = halves(table)
    single, groups, time = predicted(recipe("lda"), table), table.groups[split.test], table.time[split.test]
    single = np.eye(2)[single.argmax(axis=1)] if rule == "vote" else single
    for row, found in enumerate(predicted(recipe("fusion", recipe("lda"), rule=rule, window=window), table)):
        kin = np.flatnonzero(groups == groups[row])
        if window:
            kin = sorted(kin[time[kin] <= time[row]], key=time.__getitem__)[-window:]
        np.testing.assert_allclose(
            found, combine(rule, single[kin, None], split.train.prior(table), True)[0], atol=1e-12
        )
