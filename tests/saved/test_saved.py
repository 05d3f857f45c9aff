import io
import json
import os
import pickle
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import foldwise
from foldwise.errors import StudyError
from foldwise.models.build import build
from foldwise.records.learner import labels_of
from foldwise.records.sample import Sample
from foldwise.records.seeds import derive
from foldwise.saved.archive import VERSION
from foldwise.saved.novelty import Extent
from foldwise.settings.models import KINDS, recipe
from scripts.save_fixtures import COSTS, FOLDER, wanted
from tests.models.test_conformance import ROWS, for_every_model, mixed_table
from tests.saved.made_models import SEED, frame_of, save, scores_of

FIXTURES = sorted(Path(__file__).parent.glob("format_*/*.foldwise"))


@pytest.fixture
def path(tmp_path):
    return tmp_path / "m.foldwise"


def rewrite(path, name, change):
    with zipfile.ZipFile(path) as archive:
        members = {each: archive.read(each) for each in archive.namelist()}
    with zipfile.ZipFile(path, "w") as archive:
        for each, content in (members | {name: change(members.get(name))}).items():
            archive.writestr(each, content)


@for_every_model(1, 2)
def test_a_saved_model_predicts_what_its_fit_did_and_only_a_foreign_one_is_pickled(made, outputs, path):
    table, rows = mixed_table(outputs), np.arange(ROWS)
    is_foreign = any(part.type not in KINDS for part in made.parts())
    assert bool(save(path, made, table)) == is_foreign
    fitted = build(made).fit(table, Sample.of(rows), derive(SEED, "fit", 0, 0))
    saved, frame = foldwise.load(path, trust=is_foreign), frame_of(table).iloc[:, ::-1].assign(extra="x")
    scores = fitted.predict(table, rows)
    np.testing.assert_allclose(scores_of(saved, frame), scores, atol=1e-12)
    if outputs > 1:
        labels = labels_of(fitted, table, rows, scores, Sample.of(rows).prior(table))
        assert list(map(str, saved.predict(frame))) == [table.classes[each] for each in labels]


@pytest.mark.filterwarnings("ignore:Far from")
@pytest.mark.parametrize("fixture", FIXTURES, ids=lambda each: f"{each.parent.name}/{each.stem}")
def test_a_model_saved_by_any_release_opens_and_predicts_as_it_did(fixture):
    rows, expected = (pd.read_csv(fixture.with_name(name)) for name in ("rows.csv", "expected.csv"))
    np.testing.assert_allclose(scores_of(foldwise.load(fixture), rows)[:, -1], expected[fixture.stem], atol=1e-6)


def test_every_kind_has_a_fixture():
    absent = [name for name, *_ in wanted() if not (FOLDER / f"{name}.foldwise").exists()]
    assert not absent, "run python -m scripts.save_fixtures"


def test_a_stored_model_that_was_judged_by_cost_still_picks_the_cheapest_class():
    saved, rows = foldwise.load(FOLDER / "least_cost-classification.foldwise"), pd.read_csv(FOLDER / "rows.csv")
    scores = saved.predict_proba(rows)
    cheapest = (scores @ COSTS).argmin(axis=1)
    assert (cheapest != scores.argmax(axis=1)).any()
    assert list(saved.predict(rows)) == list(saved.classes_[cheapest])


def test_the_datasets_threshold_is_saved_and_the_outside_test_rows_are_not_fitted(path):
    table = replace(mixed_table(2), held_out=30)
    save(path, recipe("lda"), table, threshold=0.1, positive=table.classes[0])
    saved, frame = foldwise.load(path), frame_of(table)[:90]
    inside = build(recipe("lda")).fit(table, Sample.of(np.arange(90)), 0).predict(table, np.arange(90))
    np.testing.assert_allclose(saved.predict_proba(frame), inside)
    np.testing.assert_array_equal(saved.predict(frame) == saved.classes_[0], inside[:, 0] > 0.1)


@pytest.mark.parametrize("priors", [None, (0.2, 0.2, 0.6)])
def test_a_model_that_was_judged_by_cost_picks_the_cheapest_class(path, priors):
    table, costs = mixed_table(3), ((0, 1, 1), (9, 0, 9), (1, 1, 0))
    frame = frame_of(table)
    save(path, recipe("lda"), table, costs=costs, priors=priors)
    scores, likeliest = foldwise.load(path).predict_proba(frame), foldwise.load(path).predict(frame)
    save(path, recipe("lda"), table, costs=costs, priors=priors, measure="cost")
    saved, shift = foldwise.load(path), priors / np.bincount(table.y) if priors else 1
    assert list(saved.predict(frame)) == list(saved.classes_[(scores * shift @ costs).argmin(axis=1)])
    assert list(saved.predict(frame)) != list(likeliest) == list(saved.classes_[scores.argmax(axis=1)])


def test_a_model_needs_only_the_features_that_it_selected_and_names_one_that_is_missing(path):
    table = mixed_table(2)
    save(path, recipe("logistic", select={"k": 2}), table)
    saved, frame = foldwise.load(path), frame_of(table)
    assert saved.needed == ["x0", "x3"]
    np.testing.assert_array_equal(saved.predict_proba(frame[["x3", "x0"]]), saved.predict_proba(frame))
    with pytest.raises(StudyError, match="lacks 'x0'"):
        saved.predict(frame.drop(columns="x0"))
    with pytest.raises(StudyError, match="'x3' holds"):
        saved.predict(frame.assign(x3="recoded " + frame.x3))


class Plants:
    def __init__(self, folder):
        self.folder = str(folder)

    def __reduce__(self):
        return os.mkdir, (self.folder,)


def test_a_pickle_is_opened_only_on_trust_whatever_the_file_says_of_itself(path, tmp_path):
    save(path, recipe("lda"), mixed_table(2))
    rewrite(path, "foreign.pickle", lambda _: pickle.dumps([Plants(tmp_path / "ran")]))
    with pytest.raises(StudyError, match="--trust"):
        foldwise.load(path)
    assert not (tmp_path / "ran").exists()
    foldwise.load(path, trust=True)
    assert (tmp_path / "ran").exists()


def test_a_name_that_is_not_a_part_of_a_model_is_never_looked_up(path):
    save(path, recipe("lda"), mixed_table(2))
    rewrite(path, "parts.json", lambda text: text.replace(b'"LinearClassifier"', b'"Path"'))
    with pytest.raises(StudyError, match="damaged"):
        foldwise.load(path)


@pytest.mark.parametrize(("field", "value"), [("child", 10**6), ("child", 0), ("test", 8 * 999), ("value", 1e9)])
def test_a_tree_that_points_outside_itself_is_refused(path, field, value):
    table = mixed_table(3)
    save(path, recipe("tree", max_depth=2), table)

    def damage(content):
        pool = np.load(io.BytesIO(content))
        if pool.dtype.names:
            pool[field] = value
        np.save(changed := io.BytesIO(), pool)
        return changed.getvalue()

    for name in [each for each in zipfile.ZipFile(path).namelist() if each.endswith(".npy")]:
        rewrite(path, name, damage)
    with pytest.raises(StudyError, match="damaged"):
        foldwise.load(path).predict(frame_of(table))


def test_a_later_format_asks_for_an_upgrade(path):
    save(path, recipe("lda"), mixed_table(2))
    rewrite(path, "about.json", lambda text: json.dumps(json.loads(text) | {"version": VERSION + 1}))
    with pytest.raises(StudyError, match="Upgrade"):
        foldwise.load(path)


@given(st.data())
@settings(max_examples=150, deadline=None, derandomize=True)
def test_a_cut_or_changed_file_is_refused_or_predicts_the_same(tmp_path_factory, data):
    whole, rows = FOLDER / "lda-classification.foldwise", pd.read_csv(FOLDER / "rows.csv")
    content = bytearray(whole.read_bytes())
    place = data.draw(st.integers(0, len(content) - 1))
    content[place] ^= data.draw(st.integers(1, 255))
    path = tmp_path_factory.getbasetemp() / "changed.foldwise"
    path.write_bytes(content[: place if data.draw(st.booleans()) else None])
    try:
        saved = foldwise.load(path)
    except StudyError:
        return
    np.testing.assert_array_equal(saved.predict_proba(rows), foldwise.load(whole).predict_proba(rows))


def remarks(training, new):
    columns = list(range(training.shape[1]))
    return list(Extent.of(training, columns).remarks(new, columns, [f"x{j}" for j in columns]))


@pytest.mark.parametrize(("rows", "columns"), [(120, 2000), (500, 10), (5000, 5)])
@pytest.mark.parametrize("law", ["normal", "lognormal"])
def test_rows_like_the_training_rows_are_seldom_called_far(rows, columns, law):
    shares = []
    for seed in range(5):
        draw = getattr(np.random.default_rng(seed), law)
        found = remarks(draw(size=(rows, columns)), draw(size=(500, columns)))
        assert len(found) <= 1
        shares.append(int(found[0].split()[5]) / 500 if found else 0)
    assert np.mean(shares) < 0.03


def test_a_slipped_digit_and_another_unit_are_named():
    random = np.random.default_rng(0)
    training, new = (random.normal([50, 110], [15, 30], (rows, 2)) for rows in (300, 20))
    slipped = new.copy()
    slipped[3, 0] = 540
    assert "row 3, where 'x0' is 540" in remarks(training, slipped)[0]
    assert "Most values of 'x1'" in remarks(training, new / [1, 18])[-1]
