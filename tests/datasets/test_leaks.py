import numpy as np
import pandas as pd
import pytest

RANDOM = np.random.default_rng(3)
ROWS = np.arange(200)
YES = ROWS >= 100
TOLD = YES ^ (ROWS % 70 == 0)
PRICE = RANDOM.lognormal(4, 0.6, 200).round(2)


@pytest.mark.parametrize(
    ("leak", "reason"),
    [
        (np.where(YES, "home", "ward"), "it alone predicts the target in 200 of 200 rows"),
        (RANDOM.random(200) + YES, "it alone predicts the target in 200 of 200 rows"),
        (TOLD, "it alone predicts the target in 197 of 200 rows"),
        (np.where(TOLD, ROWS % 5 * 2, ROWS % 5 * 2 + 1), "it alone predicts the target in 197 of 200 rows"),
        ([f"{'CD'[int(yes)]}{i % 7}" for i, yes in enumerate(YES)], "it alone predicts the target in 200 of 200 rows"),
        (np.where(TOLD, RANDOM.random(200), np.nan), "whether it is filled gives the target in 197 of 200 rows"),
        (np.where(YES, RANDOM.normal(size=200), 0), "whether it is 0 gives the target in 200 of 200 rows"),
        (np.where(ROWS >= 150, RANDOM.choice(["a", "b"], 200), ""), "it is filled only where the target is 'yes'"),
    ],
)
def test_a_column_that_tells_the_class_is_a_suspect_until_it_is_kept(load, noise, leak, reason):
    frame = noise().assign(late=leak)
    summary = load(frame)[1]
    assert summary.suspects == {"late": reason}
    assert summary.findings[0].level == "warning"
    assert "(--drop late)" in summary.findings[0].message
    assert load(frame, without_suspects=True)[1].features == ("a", "b", "c")
    assert load(frame, keep="late")[1].suspects == {}


def test_a_code_that_only_one_class_gets_is_a_suspect_by_whether_it_is_filled(load, noise):
    frame = noise().assign(claim=np.where(YES, [f"K-{i}" for i in ROWS], ""))
    assert list(load(frame)[1].suspects) == ["claim (filled)"]
    summary = load(frame, keep="claim (filled)")[1]
    assert (summary.suspects, summary.features[-1]) == ({}, "claim (filled)")
    assert load(frame, drop="claim")[1].features == ("a", "b", "c")


@pytest.mark.parametrize(
    "leak",
    [
        np.log(PRICE).round(2),
        (1000 / PRICE).round(1),
        PRICE * RANDOM.normal(1, 0.01, 200),
        pd.qcut(PRICE, 4, labels=["low", "fair", "dear", "absurd"]),
        np.where(PRICE > 70, RANDOM.random(200), np.nan),
    ],
)
def test_a_transform_or_a_band_of_a_numeric_target_is_a_suspect(load, noise, leak):
    assert list(load(noise().assign(y=PRICE, late=leak))[1].suspects) == ["late"]


@pytest.mark.parametrize("whole", [np.add, np.multiply])
def test_the_parts_of_a_numeric_target_are_suspects(load, noise, whole):
    other = RANDOM.permutation(PRICE)
    assert list(load(noise().assign(p=PRICE, q=other, y=whole(PRICE, other)))[1].suspects) == ["p", "q"]


def test_a_leak_of_a_rare_class_is_found_in_a_long_table(load, noise):
    rare = np.arange(6000) % 300 == 0
    assert list(load(noise(6000).assign(y=rare, refund=np.where(rare, 9.5, np.nan)))[1].suspects) == ["refund"]


def test_a_strong_measurement_is_no_suspect(load, noise):
    assert load(noise().assign(marker=RANDOM.normal(size=200) + 3 * YES))[1].suspects == {}
    assert load(noise().assign(y=PRICE, area=PRICE * RANDOM.normal(1, 0.1, 200)))[1].suspects == {}


def test_luck_in_a_small_wide_table_makes_no_suspect(load, noise):
    frame = pd.DataFrame(RANDOM.integers(3, size=(12, 2000))).add_prefix("g").assign(y=noise(12).y)
    assert load(frame)[1].suspects == {}
