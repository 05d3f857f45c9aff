import numpy as np
import pandas as pd
import pytest

from foldwise.errors import StudyError
from foldwise.models.build import build
from foldwise.records.sample import Sample
from foldwise.resampling.splits import make_splits
from foldwise.settings.models import recipe
from foldwise.settings.schemes import KFold

RANDOM = np.random.default_rng(1)
ROWS = np.arange(200)
PATIENTS = ROWS // 4


def predictions(table, model, folds=5):
    scores = np.empty((len(table), table.outputs))
    for split in make_splits(KFold(folds=folds), table, 0):
        scores[split.test] = build(recipe(model)).fit(table, split.train, 0).predict(table, split.test)
    return scores


def error(table, model):
    return np.mean(predictions(table, model).argmax(axis=1) != table.y)


@pytest.mark.parametrize(
    "values",
    [ROWS, 5000 + 7 * ROWS, np.r_[RANDOM.permutation(100), 900 + RANDOM.permutation(100)], [f"S{i}" for i in ROWS]],
)
def test_a_row_number_is_left_out_and_named_until_kept(load, noise, said, values):
    frame = noise().assign(thing=values)
    table, summary = load(frame)
    assert list(summary.left_out) == ["thing"]
    assert "'thing'" in said(summary)
    assert error(table, "tree") > 0.4
    assert "thing" in load(frame, keep="thing")[1].features


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("id", [f"c:{i}" for i in ROWS]),
        ("patient_id", ROWS),
        ("accession", 10_000 + RANDOM.permutation(200)),
        ("ticket", RANDOM.choice(90_000, 200, replace=False)),
        ("ref", 5000 + RANDOM.integers(1, 4, 200).cumsum()),
        ("ref", RANDOM.integers(10**7, 10**8, 200)),
    ],
)
def test_a_number_with_a_few_repeats_is_left_out_and_its_repeats_stay_together(load, noise, name, values):
    table, summary = load(noise().assign(**{name: np.array(values)[np.r_[:196, :4]]}))
    assert (list(summary.left_out), summary.groups) == ([name], 196)
    assert np.array_equal(table.groups[196:], table.groups[:4])


@pytest.mark.parametrize("codes", [[f"C{i}" for i in ROWS], ["pending", *map(str, ROWS[1:])]])
def test_of_a_mostly_empty_code_the_models_see_whether_it_is_filled(load, save, noise, codes):
    filled = ROWS % 3 == 0
    frame = noise().assign(ticket=np.where(filled, codes, ""))
    table, summary = load(frame, test=save(noise(2, seed=1).assign(ticket=["", "pending"]), "test.csv"))
    assert table.x[:, summary.features.index("ticket (filled)")].tolist() == [*filled, 0, 1]
    assert "whether it is filled" in summary.left_out["ticket"]


def test_the_index_of_joined_frames_is_left_out(load, noise):
    frame = noise().set_axis(np.tile(np.arange(100), 2)).sample(frac=1, random_state=0)
    assert load(frame.to_csv())[1].features == ("a", "b", "c")


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("Area", RANDOM.choice(np.arange(25_000, 235_000), 200, replace=False)),
        ("age", np.sort(RANDOM.integers(20, 80, 200))),
        ("region_id", RANDOM.integers(4, size=200)),
        ("index", RANDOM.integers(20, size=200)),
        ("subject", RANDOM.choice(["maths", "art", "music"], 200)),
        ("patient", RANDOM.integers(2, size=200)),
        ("acid", RANDOM.integers(50, size=200)),
        ("visit", ROWS % 20),
        ("area", np.sort(RANDOM.choice(np.arange(25_000, 235_000), 200, replace=False))),
        ("price", RANDOM.integers(100, 999, 200) * 1000),
        ("chromosome", [f"chr{i}" for i in RANDOM.integers(1, 23, 200)]),
        ("diagnosis", [f"C{i}" for i in RANDOM.integers(10, 34, 200)]),
        ("size", [f"{i % 16} {'BHK' if i % 3 else 'Bedroom'}" for i in ROWS]),
        ("flag", np.where(ROWS % 7, "", "x")),
    ],
)
def test_a_measurement_or_an_ordinary_code_stays(load, noise, name, values):
    summary = load(noise().assign(**{name: values}))[1]
    assert (name in summary.features, summary.groups) == (True, None)


def test_which_columns_stay_does_not_depend_on_the_target(load, noise):
    frame = noise().assign(number=ROWS, half=ROWS // 100)
    assert load(frame)[1].left_out == load(frame.assign(y=RANDOM.permutation(frame.y)))[1].left_out


def test_free_text_constants_and_empty_columns_are_left_out_with_reasons(load, noise):
    frame = noise().assign(
        remark=[f"felt rather well on day {i}" if i % 9 else "" for i in ROWS],
        site="A",
        blank="",
        mass=[f"{i / 4} {'kg' if i % 2 else 'lb'}" for i in ROWS],
    )
    assert load(frame, drop="B*")[1].left_out == {
        "b": "it is under `drop`",
        "blank": "it is under `drop`",
        "mass": "its numbers have several units, which must be made one",
        "remark": "it is free text",
        "site": "it has one value",
    }
    with pytest.raises(StudyError, match=r"no column to predict 'y' from.*'blank': it is empty"):
        load(frame[["blank", "site", "y"]])


@pytest.mark.parametrize(
    "name", ["patient_id", "PatientID", "subject", "ID", "school_id", "USUBJID", "RID", "eid", "SEQN"]
)
def test_an_id_that_repeats_stops_the_run_with_the_ways_out(load, noise, name):
    frame = noise().assign(**{name: PATIENTS})
    with pytest.raises(StudyError, match=rf"`group: {name}` \(--group {name}\).*--keep {name}"):
        load(frame)
    table, summary = load(frame, group=name.lower())
    assert (summary.group, summary.groups, summary.features) == (name, 50, ("a", "b", "c"))
    assert [table.group_names[code] for code in table.groups] == list(map(str, PATIENTS))
    assert not summary.label_varies_in_group
    assert name in load(frame, keep=name)[1].features
    assert load(frame, group="none")[1].features == ("a", "b", "c")


@pytest.mark.parametrize("numeric", [False, True])
def test_numbers_that_act_as_an_id_stop_the_run_whatever_their_name(load, noise, numeric):
    rng = np.random.default_rng(1)
    outcome = rng.normal(size=50)[PATIENTS]
    y = outcome + rng.normal(size=200) / 10 if numeric else outcome > 0
    frame = noise().assign(wer=1000 + 3 * PATIENTS, y=y).sample(frac=1, random_state=0)
    with pytest.raises(StudyError, match=r"'wer' acts like an ID: .* 50 values .*--group wer"):
        load(frame)
    assert load(frame, group="wer")[1].groups == 50
    for answer in ({"keep": "wer"}, {"group": "none"}):
        assert "wer" in load(frame, **answer)[1].features


@pytest.mark.parametrize("share", [0.03, 0.5])
def test_whole_measurements_are_no_ids_however_well_they_predict(load, share):
    rng = np.random.default_rng(2)
    frame = pd.DataFrame(rng.integers(20, 80, (400, 300))).add_prefix("x")
    for y in (rng.random(400) < share, frame.x0 < 20 + 60 * share, frame.x0 // 10 % 2, frame.x0 * 1.5):
        assert len(load(frame.assign(y=y))[1].features) == 300


@pytest.mark.parametrize("values", [PATIENTS + 1, 1_000_000 + 37 * (ROWS - ROWS // 10), [f"P{i:03}" for i in PATIENTS]])
def test_a_repeating_id_with_no_name_becomes_the_group(load, noise, said, values):
    frame = noise()
    frame.insert(0, "who", values)
    table, summary = load(frame.to_csv(index=False, header=False), target="last")
    assert np.array_equal(table.groups, pd.factorize(frame.who)[0])
    assert len(table.columns) == 3
    assert "'column0'" in said(summary, "warning")


def test_a_row_with_no_group_is_a_group_of_its_own(load, noise):
    summary = load(noise().assign(g=np.where(ROWS < 3, None, PATIENTS)), group="g")[1]
    assert summary.groups == 53


@pytest.mark.parametrize("ids", [{}, {"patient_id": ROWS}])
def test_copies_stay_on_one_side_so_noise_stays_noise(load, noise, ids):
    frame = pd.concat([noise().assign(**ids)] * 3)
    table, summary = load(frame)
    assert (table.groups.tolist(), table.group_names, summary.groups) == (list(ROWS) * 3, (), 200)
    assert error(table, "tree") > 0.4
    assert error(load(frame, group="none")[0], "tree") < 0.15


def test_copies_under_new_ids_join_their_groups(load, noise):
    frame = pd.concat([noise(), noise()[:8]]).assign(patient=np.arange(208) // 4)
    table, summary = load(frame, group="patient")
    assert np.array_equal(table.groups[200:], table.groups[:8])
    assert summary.groups == len(table.group_names) == 50


def test_rows_that_are_equal_by_chance_are_no_copies(load, noise):
    few = pd.DataFrame({"age": RANDOM.integers(20, 80, 200), "sex": RANDOM.choice(["f", "m"], 200), "y": noise().y})
    assert load(few)[0].groups is None
    many = pd.DataFrame(RANDOM.choice(["u", "v"], (200, 25))).add_prefix("x").assign(y=noise().y)
    assert load(pd.concat([many, many[:50]]))[1].groups == 200


def test_wide_noise_raises_no_suspicion_and_stays_at_chance(load, noise):
    frame = pd.DataFrame(RANDOM.normal(size=(60, 5000)).round(3)).add_prefix("g").assign(y=noise(60).y)
    table, summary = load(frame)
    assert summary.findings == ()
    assert error(table, "naive_bayes") > 0.3


@pytest.mark.parametrize("model", ["tree", "lda", "naive_bayes", "xgboost"])
def test_a_class_that_a_fold_lacks_has_probability_zero(load, noise, model):
    table, _ = load(noise(12)[:11].assign(y=[0] * 5 + [1] + [2] * 5))
    scores = predictions(table, model)
    assert scores[5, 1] == 0
    assert scores.sum(axis=1) == pytest.approx(1)


@pytest.mark.parametrize("model", ["lda", "naive_bayes"])
def test_constant_and_repeated_columns_and_a_lone_row_give_finite_probabilities(load, noise, model):
    frame = noise(4).assign(same=1, twin=lambda frame: frame.a, y=["u", "v", "v", "v"])
    table, _ = load(frame, keep="same")
    rows = np.arange(4)
    assert np.isfinite(build(recipe(model)).fit(table, Sample.of(rows), 0).predict(table, rows)).all()


def test_scores_folds_and_time_are_set_aside(load, noise):
    frame = noise(6).assign(Risk=[0.1, 0.2] * 3, fold=["f10", "f2", "f1"] * 2, day=["1970-01-03"] * 6)
    table, summary = load(frame, score_columns=("risk", "absent"), fold_columns=("fold",), time="day")
    assert {name: values.tolist() for name, values in table.aside.items()} == {
        "risk": [0.1, 0.2] * 3,
        "fold": [2, 1, 0] * 2,
    }
    assert (summary.features, summary.aside, table.time.tolist()) == (("a", "b", "c"), {"risk": 2, "fold": 3}, [2] * 6)
    with pytest.raises(StudyError, match=r"'day' has no usable value in 1 row.*row 5"):
        load(frame.assign(day=[1, 2, 3, 4, 5, None]), time="day")
