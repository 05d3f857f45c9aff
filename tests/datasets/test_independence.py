import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.neighbors import KNeighborsClassifier, NearestNeighbors

from foldwise.datasets.auditing.geometry import nearest
from foldwise.datasets.prepare import prepare
from foldwise.errors import StudyError
from foldwise.resampling.splits import make_splits
from foldwise.settings.datasets import Request
from foldwise.settings.schemes import KFold


@pytest.fixture
def rng():
    return np.random.default_rng(11)


def table_of(x, y, digits=4):
    return pd.DataFrame(np.round(x, digits)).add_prefix("x").assign(y=y)


def noise(rng, rows=300, columns=6, share=0.5):
    return table_of(rng.normal(size=(rows, columns)), 1 * (rng.permutation(rows) < share * rows))


def visits(rng, people=60, each=5, spread=0.7, columns=6):
    """Rows of people who each have a class and a look, and who each row is."""
    who = np.repeat(np.arange(people), each)
    x = rng.normal(size=(people, columns))[who] + spread * rng.normal(size=(len(who), columns))
    order = rng.permutation(len(who))
    return table_of(x[order], (rng.permutation(people) % 2)[who[order]]), who[order]


def wandering(rng, rows=400, columns=1):
    return rng.normal(size=(rows, columns)).cumsum(axis=0)


def oversampled(rng, frame, digits=6):
    rare = frame[frame.y == 1].to_numpy()
    neighbours = NearestNeighbors(n_neighbors=5).fit(rare).kneighbors(return_distance=False)
    start = rng.integers(len(rare), size=len(frame) - 2 * len(rare))
    end = neighbours[start, rng.integers(5, size=len(start))]
    made = rare[start] + rng.random((len(start), 1)) * (rare[end] - rare[start])
    return pd.concat([frame, pd.DataFrame(made.round(digits), columns=frame.columns).astype({"y": int})])


def nearest_neighbour_error(table):
    """Balanced, under the study's own splits."""
    wrong = np.zeros(len(table), bool)
    for split in make_splits(KFold(folds=5), table, 0):
        model = KNeighborsClassifier(1).fit(table.x[split.train.rows], table.y[split.train.rows])
        wrong[split.test] = model.predict(table.x[split.test]) != table.y[split.test]
    return np.mean([wrong[table.y == label].mean() for label in (0, 1)])


def are_together(table, who):
    return pd.Series(table.groups).groupby(who).nunique().max() == 1


def test_the_neighbour_search_finds_what_scikit_learn_finds(rng):
    x = rng.normal(size=(5003, 5)).astype(np.float32)
    distances, rows = NearestNeighbors(n_neighbors=10).fit(x).kneighbors()
    found = nearest(x, np.arange(4990, 5003), 10)
    assert np.array_equal(found[0], rows[4990:])
    assert found[1] == pytest.approx(distances[4990:], rel=1e-4)


@pytest.mark.parametrize(("columns", "spread", "each"), [(6, 1e-7, 2), (3, 0.02, 3), (6, 0.08, 8), (80, 0.5, 4)])
def test_near_copies_stay_together_so_noise_stays_noise(load, rng, columns, spread, each):
    frame, who = visits(rng, 120, each, spread, columns)
    table, summary = load(frame)
    assert are_together(table, who)
    assert summary.groups > 90
    assert nearest_neighbour_error(table) > 0.38
    assert nearest_neighbour_error(load(frame, group="none")[0]) < 0.15


def test_near_copies_are_found_in_a_long_table(load, rng):
    frame, who = visits(rng, 2500, 2, 0.01)
    assert np.mean(pd.Series(load(frame)[0].groups).groupby(who).nunique() == 1) > 0.99


@pytest.mark.parametrize("time", [None, "stamp"])
def test_copies_under_a_fresh_stamp_stay_together(load, rng, time):
    who = np.r_[:200, rng.integers(60, size=150)]
    stamps = pd.Timestamp("2024") + pd.to_timedelta(rng.integers(10**7, size=350), unit="s")
    table, summary = load(noise(rng, 200).iloc[who].assign(stamp=stamps), time=time)
    assert are_together(table, who)
    assert summary.groups == 200


@pytest.mark.parametrize(("columns", "digits"), [(10, 6), (4, 9), (30, 2)])
def test_rows_that_smote_made_are_left_out(load, said, rng, columns, digits):
    frame = oversampled(rng, noise(rng, 400, columns, share=0.15), digits).assign(weight=1.0, day=np.arange(680))
    table, summary = load(frame, weights="weight", time="day")
    assert np.array_equal(table.file_rows[:400] if len(table) > 400 else np.arange(400), np.arange(400))
    assert len(table) == len(table.time) == len(table.weights) < 415
    assert "SMOTE" in said(summary, "warning")
    assert len(load(frame, group="none", drop="day")[0]) == 680


@pytest.mark.parametrize("own", [["height", "weight"], ["age", "sex", "height"], ["income"]])
def test_measurements_that_repeat_together_tie_their_rows(load, rng, own):
    frame, who = visits(rng, spread=3)
    people = {
        "height": rng.normal(170, 9, 60).round(),
        "weight": rng.normal(75, 12, 60).round(1),
        "age": rng.integers(20, 80, 60),
        "sex": rng.choice(["f", "m"], 60),
        "income": rng.lognormal(10, 1, 60).round(2),
    }
    table, summary = load(frame.assign(**{name: people[name][who] for name in own}))
    assert are_together(table, who)
    assert summary.groups > 55
    assert set(own) < set(summary.features)


@pytest.mark.parametrize("form", ["pt{0:03}_slice{1}.png", "scans/{1}/{0}.nii", "S{0}R{1}", "{0}-{1}-left"])
def test_an_id_inside_a_file_name_ties_its_rows(load, rng, form):
    frame, who = visits(rng)
    names = map(form.format, who, pd.Series(who).groupby(who).cumcount())
    table, summary = load(frame.assign(file=list(names)))
    assert are_together(table, who)
    assert (summary.groups, list(summary.left_out)) == (60, ["file"])


@pytest.mark.parametrize(("people", "each"), [(10, 100), (24, 60), (300, 2)])
@pytest.mark.parametrize("form", [int, lambda i: f"{chr(97 + i % 26)}{chr(97 + i // 26)}o"])
def test_an_id_of_any_name_and_size_is_asked_about_or_kept_together(load, rng, people, each, form):
    frame, who = visits(rng, people, each, spread=1.5)
    frame = frame.assign(wer=list(map(form, who.tolist())))
    with pytest.raises(StudyError, match=r"'wer' acts like an ID.*\(--group wer\)"):
        load(frame)
    assert load(frame, group="wer")[1].groups == people


def test_an_id_that_was_handed_out_class_by_class_is_asked_about(load, rng):
    frame, who = visits(rng)
    with pytest.raises(StudyError, match="--group rec"):
        load(frame.assign(rec=who, y=who < 30))


def test_plain_serial_codes_become_the_group_where_their_rows_are_alike(load, rng):
    frame, who = visits(rng, 30, 12, spread=1.5)
    summary = load(frame.assign(wer=[f"K{i}" for i in who]))[1]
    assert (summary.group, summary.groups, list(summary.left_out)) == ("wer", 30, ["wer"])


@pytest.mark.parametrize("name", ["patient_id", "wer"])
def test_a_second_id_that_the_group_would_split_is_asked_about(load, rng, name):
    frame, who = visits(rng, each=6, spread=0.3)
    frame = frame.assign(doctor_id=rng.integers(24, size=360), **{name: who})
    with pytest.raises(StudyError, match=rf"'doctor_id' would split the rows of one '{name}'.*--group {name}"):
        load(frame, group="doctor_id")
    assert load(frame, group=name)[1].groups == 60


def test_of_two_ids_the_question_offers_the_one_that_matters(load, rng):
    frame, who = visits(rng, each=6)
    with pytest.raises(StudyError, match=r"'patient_id' looks like an ID.*'doctor_id'.*--group patient_id"):
        load(frame.assign(doctor_id=rng.integers(24, size=360), patient_id=who))


def test_copies_that_span_all_groups_are_left_out(load, said, rng):
    table, summary = load(pd.concat([noise(rng, 200)] * 3).assign(ward=rng.integers(12, size=600)), group="ward")
    assert pd.Series(table.groups).groupby(table.file_rows % 200).nunique().tolist() == [1] * 200
    assert "copy a row of another group" in said(summary, "warning")
    assert nearest_neighbour_error(table) > 0.38


@pytest.mark.parametrize(
    "clock",
    [
        pd.date_range("2024", periods=400, freq="h"),
        pd.date_range("2024", periods=100).repeat(4),
        pd.date_range("2024", periods=400).strftime("%Y%m%d"),
        1_700_000_000 + 3600 * np.arange(400),
        np.arange(400) / 50,
    ],
)
def test_a_target_that_follows_a_date_or_clock_is_asked_about_in_any_row_order(load, rng, clock):
    frame = noise(rng, 400).assign(at=clock, y=wandering(rng)[:, 0].round(3)).sample(frac=1, random_state=0)
    with pytest.raises(StudyError, match=r"the target follows 'at'.*\(--time at\).*\(--keep at\)"):
        load(frame)
    assert load(frame, time="at")[1].time == "at"
    assert "at" in load(frame, keep="at")[1].features
    assert load(frame.assign(y=rng.normal(size=400)))[1].time is None


def test_a_counter_that_features_and_target_both_follow_is_asked_about(load, rng):
    frame = table_of(wandering(rng, columns=5), wandering(rng)[:, 0].round(3))
    with pytest.raises(StudyError, match="--time step"):
        load(frame.assign(step=np.arange(400)))


def test_a_series_with_no_clock_is_split_in_runs_without_a_question(load, rng):
    table, summary = load(table_of(wandering(rng, columns=5), wandering(rng)[:, 0].round(3)))
    assert (np.diff(table.groups) >= 0).all()
    assert 5 <= summary.groups <= 20


def test_shops_that_last_are_not_tied_where_the_study_looks_forward(load, rng):
    frame, who = visits(rng, 30, 20, spread=0.1)
    frame = frame.assign(week=pd.Series(who).groupby(who).cumcount(), size=who * 1.37, rent=who % 23 * 0.7)
    assert load(frame, time="week")[0].groups is None


def harmless(rng):
    """Independent rows that look like something else."""
    x, grid = rng.normal(size=(400, 5)), np.indices((10, 10, 10)).reshape(3, -1).T
    shared, label = x + 2 * x[:, :1], rng.permutation(400) // 10
    signal = table_of(shared, 1 * (shared[:, 0] + rng.normal(size=400) > 0))
    turn = rng.uniform(0, 9, 400)
    return {
        "sorted by class": signal.sort_values("y").assign(row=np.arange(400)),
        "sorted by a measurement": signal.sort_values("x0").assign(row=np.arange(400)),
        "sorted by class and measurement": signal.sort_values(["y", "x1"]),
        "sorted by a category": signal.assign(c=pd.qcut(signal.x0, 4, labels=list("abcd"))).sort_values("c"),
        "many zeros": table_of(np.maximum(shared - 1, 0), signal.y),
        "a designed grid": table_of(grid, np.sin(grid).sum(axis=1).round(3)),
        "one column in several units": table_of(x[:, :1] * [1, 2.54, 3, 0.1], signal.y),
        "derived columns": table_of(np.c_[x[:, :2], x[:, 0] + x[:, 1], x[:, 0] * x[:, 1]], signal.y),
        "a curve": table_of(np.c_[np.sin(turn), np.cos(turn), turn, turn**2], 1 * (turn % 2 > 1)),
        "a few tight classes": table_of(x / 50 + rng.normal(size=(4, 5))[label % 4], label % 4 // 2),
        "many small classes": table_of(x / 9 + rng.normal(size=(40, 5))[label], [f"c{i}" for i in label]),
        "coarse measurements": table_of(5 * shared, signal.y, digits=0),
        "blocks of gaps": signal.mask(np.outer(rng.random(400) < 0.4, [0, 0, 1, 1, 1, 0]) > 0),
        "huge and tiny numbers": table_of(shared, signal.y) * [1e300, 1e-300, 1e150, 1, 1, 1],
    }


@pytest.mark.filterwarnings("error::RuntimeWarning:foldwise")
@pytest.mark.parametrize("case", harmless(np.random.default_rng(0)))
def test_independent_rows_are_neither_stopped_nor_tied_nor_left_out(load, rng, case):
    frame = harmless(rng)[case]
    table, summary = load(frame)
    assert len(table) == len(frame)
    assert (summary.groups or len(frame)) >= len(frame.drop_duplicates())


@pytest.mark.parametrize("name", ["letter", "soybean", "digits", "vowel", "sonar", "iris", "house_votes"])
def test_a_bundled_set_keeps_its_rows_and_has_no_suspect(name):
    table, summary = prepare(Request(type=name))
    assert (table.file_rows, summary.suspects, summary.groups) == (None, {}, 15 if name == "vowel" else None)


@settings(max_examples=15, deadline=None, derandomize=True)
@given(seed=st.integers(0, 10_000), spread=st.sampled_from([0.01, 0.2, 3]), extras=st.sets(st.integers(0, 7)))
def test_shuffling_the_rows_changes_no_decision(tmp_path_factory, seed, spread, extras):
    rng = np.random.default_rng(seed)
    frame, who = visits(rng, 50, 4, spread)
    columns = {
        "area": rng.choice(900_000, 200, replace=False),
        "ticket": 500 + np.minimum(np.arange(200), 196),
        "chromosome": [f"chr{i}" for i in rng.integers(22, size=200)],
        "cabin": np.where(rng.random(200) < 0.3, [f"C{i}" for i in range(200)], ""),
        "file": [f"p{each}_{i}.png" for i, each in enumerate(who)],
        "closed": np.where(frame.y, rng.random(200), np.nan),
        "weight": rng.normal(70, 9, 50).round(1)[who],
        "wer": 7 * who,
    }
    frame = frame.assign(**dict(each for i, each in enumerate(columns.items()) if i in extras))
    path = tmp_path_factory.mktemp("shuffled") / "data.csv"

    def decisions(rows):
        frame.iloc[rows].to_csv(path, index=False)
        try:
            table, summary = prepare(Request(path=str(path), target="y"))
        except StudyError as question:
            return str(question)
        groups = None if table.groups is None else pd.factorize(table.groups[np.argsort(rows)])[0].tolist()
        return summary.features, summary.left_out, summary.suspects, groups

    assert decisions(np.argsort(frame.iloc[:, -1].to_numpy(), kind="stable")) == decisions(rng.permutation(200))
