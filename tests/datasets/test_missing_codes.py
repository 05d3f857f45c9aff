import numpy as np
import pandas as pd
import pytest

from foldwise.datasets.typing.missing_codes import suspected_codes
from foldwise.errors import StudyError

AGES = np.arange(18.0, 90)


@pytest.mark.parametrize(
    ("real", "codes"),
    [
        (AGES, [999]),
        (np.append(AGES, 99), [999]),
        (np.arange(1950.0, 2020), [9999]),
        (np.arange(1.0, 6), [97, 98, 99]),
        (np.array([0.0, 1]), [-9]),
        (np.arange(600.0, 2000), [-200]),
        (np.linspace(-2, 44, 50), [-200]),
        (AGES, [-9, -8, -1]),
        (np.linspace(150, 200, 9), [-1]),
        (np.linspace(0, 30, 9), [-99.9, 999.9]),
    ],
)
def test_usual_codes_apart_from_the_real_values_are_found(real, codes):
    assert suspected_codes(np.concatenate([real, codes, codes, [np.nan]]), 2) == codes


@pytest.mark.parametrize(
    "values",
    [
        [*AGES, 99, 99],
        [-1, 0, 1] * 9,
        [0, 114, 41_310, 99_999] * 2,
        np.arange(-200, 200),
        [1, 10, 1000] * 2,
        [0, 99] * 2,
    ],
)
def test_the_same_numbers_among_their_neighbours_are_real(values):
    assert suspected_codes(np.array(values, float), 2) == []


def test_generated_measurements_are_not_asked_about():
    random = np.random.default_rng(0)
    for scale in np.geomspace(0.5, 3000, 150):
        for values in (random.normal(0, scale, 200), random.lognormal(0, 1.5, 200) * scale, random.poisson(scale, 200)):
            assert suspected_codes(values.round().astype(float), 2) == []


@pytest.mark.parametrize("column", ["a", "y"])
def test_one_flag_gives_either_answer(load, noise, column):
    frame = noise().assign(y=np.linspace(5, 9, 200))
    frame.loc[[3, 50, 70], column] = -200
    with pytest.raises(StudyError, match=rf"'{column}' has it in 3 rows.*--missing -200\).*--ordinary -200\)"):
        load(frame)
    kept, dropped = load(frame, ordinary=-200)[0], load(frame, missing=-200)[0]
    assert (kept.x == -200).sum() + (kept.y == -200).sum() == 3
    assert np.isnan(dropped.x).sum() + 200 - len(dropped) == 3


def test_a_code_among_classes_is_asked_about(load, noise):
    with pytest.raises(StudyError, match="--missing 99"):
        load(noise().assign(y=np.resize([0, 1, 1, 0, 99], 200)))


def test_a_code_that_is_real_in_another_column_is_missing_in_its_own_alone(load, noise):
    frame = noise().assign(kids=np.resize([0, 1, 2, 3, 99], 200), pulse=np.resize([60, 99, 72, 120, 85, 64], 200))
    with pytest.raises(StudyError, match=r"\(--missing kids=99\)"):
        load(frame)
    for more in ({}, {"categorical": "kids"}):
        assert np.isnan(load(frame, missing="kids=99", **more)[0].x).sum(axis=0).tolist() == [0, 0, 0, 40, 0]


def test_a_code_in_most_rows_is_a_state_and_stops_nothing(load, noise, said):
    frame = pd.concat([noise(), pd.Series(np.resize([3, 6, 999, 999, 999, 999, 9], 200), name="days")], axis=1)
    assert "--missing days=999" in said(load(frame)[1], "note")
