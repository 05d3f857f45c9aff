import numpy as np
import pytest

from foldwise.datasets import bundled, generators
from foldwise.datasets.prepare import prepare
from foldwise.errors import StudyError
from foldwise.settings import datasets
from foldwise.settings.datasets import Request

SHAPES = {  # Rows, columns that vary, and classes.
    "breast_w": (699, 9, 2),
    "german_credit": (1000, 20, 2),
    "glass": (214, 9, 6),
    "house_votes": (435, 16, 2),
    "ionosphere": (351, 33, 2),
    "letter": (20000, 16, 26),
    "segment": (2310, 18, 7),
    "sonar": (208, 60, 2),
    "soybean": (683, 35, 19),
    "spambase": (4601, 57, 2),
    "vehicle": (846, 18, 4),
    "vowel": (990, 9, 11),
    "diabetes": (442, 10, 0),
    "digits": (1797, 61, 10),
    "iris": (150, 4, 3),
    "wine": (178, 13, 3),
}


def test_the_settings_know_every_named_set():
    assert set(datasets.BUNDLED) == set(bundled.UCI_DONORS) == {path.stem for path in bundled.TABLES.iterdir()}
    assert set(datasets.SCIKIT_LEARN) == set(bundled.SCIKIT_LEARN_CREDITS)
    assert set(datasets.GENERATORS) == set(generators.GENERATORS)


@pytest.mark.parametrize("name", SHAPES)
def test_a_named_set_has_its_published_shape_and_a_credit(name):
    table, summary = prepare(Request(type=name))
    assert (*table.x.shape, len(table.classes)) == SHAPES[name]
    assert table.x.flags.f_contiguous
    assert name == "diabetes" or "CC BY 4.0" in summary.credit


@pytest.mark.parametrize(("name", "column", "groups"), [("vowel", "speaker", 15), ("breast_w", "Id", 645)])
def test_a_natural_group_is_the_default_and_no_feature(name, column, groups):
    grouped, free = (prepare(Request(type=name, group=group))[1] for group in (None, "none"))
    assert (grouped.group, grouped.groups, free.groups) == (column, groups, None)
    assert grouped.features == free.features
    assert column not in free.features


def test_test_rows_holds_out_the_last_rows():
    whole, _ = prepare(Request(type="letter"))
    table, summary = prepare(Request(type="letter", test_rows=5000))
    assert (summary.rows, summary.test_rows, table.held_out, sum(summary.class_counts)) == (15000, 5000, 5000, 15000)
    assert np.array_equal(table.x, whole.x)
    assert np.array_equal(table.y, whole.y)
    assert table.file_rows is None


@pytest.mark.parametrize("name", datasets.GENERATORS)
def test_generated_training_rows_follow_seed_and_draw_but_not_test_rows(name):
    def training(**settings):
        return prepare(Request(type=name, **settings))[0].x[:300]

    assert prepare(Request(type=name))[0].held_out == 3000
    assert np.array_equal(training(), training(test_rows=0))
    assert not np.array_equal(training(), training(draw=1))
    assert not np.array_equal(training(), training(seed=1))


@pytest.mark.parametrize(("name", "bayes_error"), [("twonorm", 0.023), ("threenorm", 0.105), ("ringnorm", 0.015)])
def test_the_bayes_rule_has_its_known_error(name, bayes_error):
    x, y = generators.GENERATORS[name](50_000, np.random.default_rng(0))
    a = 2 / np.sqrt(20)

    def density(mean, sd=1):
        return np.exp(-(((x - mean) / sd) ** 2).sum(axis=1) / 2) / sd**20

    first, second = {
        "twonorm": (density(a), density(-a)),
        "threenorm": ((density(a) + density(-a)) / 2, density(np.resize([a, -a], 20))),
        "ringnorm": (density(0, 2), density(a / 2)),
    }[name]
    assert np.mean((second > first) != y) == pytest.approx(bayes_error, abs=0.004)


def test_a_waveform_class_averages_two_triangles():
    x, y = generators.waveform(30_000, np.random.default_rng(0))
    assert x[y == 2].mean(axis=0)[[0, 6, 10, 14]] == pytest.approx([0, 3, 2, 3], abs=0.1)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"type": "sonnar"}, "Did you mean 'sonar'"),
        ({"type": "twonorm", "rows": 10**9}, "limit"),
        ({"type": "sonar", "test_rows": 208}, "leaves too few"),
    ],
)
def test_a_bad_request_is_refused(settings, message):
    with pytest.raises(StudyError, match=message):
        prepare(Request(**settings))
