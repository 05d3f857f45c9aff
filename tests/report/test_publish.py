import json
import shutil

import pandas as pd
import pytest

from foldwise.report.publish import publish
from foldwise.report.terminal import leaderboard
from tests.report.made_studies import AWKWARD, study, with_analyses, write_report


def contents_of(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture(scope="module")
def awkward(tmp_path_factory):
    """A report with awkward names everywhere: its outline, tables, figures and folder."""
    skills = {name: 0.5 + place / 4 for place, name in enumerate(AWKWARD)}
    outline, tables = study(skills, datasets=(AWKWARD[0], AWKWARD[3]), classes=("<b>", "$y$"), rows=100)
    failure = {"kind": "failed", "dataset": AWKWARD[0], "scheme": "cv", "model": "<i>", "message": "</table> 100% \\"}
    tables |= {"problems": pd.DataFrame([failure]), "curves": tables["curves"].query("curve == 'roc'")}
    folder = tmp_path_factory.mktemp("awkward")
    return outline, tables, write_report(outline, tables, folder), folder


def test_only_files_named_timings_depend_on_the_times(awkward, tmp_path):
    outline, tables, _, folder = awkward
    shutil.copytree(folder / "cache", tmp_path / "cache")
    slower = tables["timings"].assign(fit_seconds=lambda rows: rows["fit_seconds"][::-1].to_numpy() * 1234)
    write_report(outline, tables | {"timings": slower}, tmp_path)
    before, after = contents_of(folder / "report"), contents_of(tmp_path / "report")
    assert before.keys() == after.keys()
    changed = [path for path in before if before[path] != after[path]]
    assert changed
    assert all(path.rpartition("/")[2].startswith("timings") for path in changed)
    assert not any(str(folder).encode() in content for content in before.values())


def test_unchanged_files_are_not_rewritten(awkward):
    outline, tables, figures, folder = awkward
    before = {path: path.stat().st_ino for path in (folder / "report").rglob("*")}
    publish(outline, tables, figures, folder / "cache", folder / "report")
    assert before == {path: path.stat().st_ino for path in (folder / "report").rglob("*")}


def test_a_removed_datasets_files_go_and_the_users_own_stay(awkward, tmp_path):
    folder = awkward[3]
    shutil.copytree(folder / "report", tmp_path / "again")
    (tmp_path / "again/figures/mine.pdf").write_text("mine")
    for name in ("again", "fresh"):
        publish(*study(), [], folder / "cache", tmp_path / name)
    assert contents_of(tmp_path / "again") == contents_of(tmp_path / "fresh") | {"figures/mine.pdf": b"mine"}


def test_the_csv_holds_full_precision_and_provenance_the_seed(awkward):
    outline, tables, _, folder = awkward
    read = pd.read_csv(folder / "report/tables/estimates.csv", dtype=object)
    pd.testing.assert_series_equal(read["value"].astype(float), tables["estimates"]["value"], check_exact=True)
    assert "'=1+1" in set(read["model"])
    provenance = json.loads((folder / "report/provenance.json").read_text())
    assert (provenance["seed"], list(provenance["datasets"])) == (outline.seed, [AWKWARD[0], AWKWARD[3]])


def test_a_study_in_which_everything_failed_has_a_page_that_says_why(tmp_path):
    outline, _ = study(datasets=("a", "b", "c"), rows=20)
    failure = {"kind": "failed", "dataset": "a", "scheme": "cv", "model": "tree", "message": "out of memory"}
    tables = {"problems": pd.DataFrame([failure])}
    write_report(outline, tables, tmp_path)
    text = (tmp_path / "report/index.html").read_text()
    assert text.index("No model finished, so") < text.index("out of memory")
    assert (tmp_path / "report/tables/estimates.csv").read_text().startswith("dataset,scheme,model,measure,value")
    assert "out of memory" in leaderboard(outline, tables)


def test_what_a_killed_run_left_half_written_is_removed(tmp_path):
    (tmp_path / "tables").mkdir()
    left = [tmp_path / f"{place}.{'0a' * 16}.partial" for place in ("", "tables/")]
    for path in (*left, tmp_path / "tables/my.partial"):
        path.touch()
    publish(*study(), [], tmp_path, tmp_path)
    assert [path.name for path in tmp_path.rglob("*.partial")] == ["my.partial"]


def test_a_number_that_is_none_counts_as_undefined(tmp_path):
    outline, tables = study({"a": 1, "b": 2}, rows=40)
    publish(
        outline,
        tables | {"importance": with_analyses(outline, tables)["importance"].assign(spread=None)},
        [],
        tmp_path,
        tmp_path,
    )
    assert "It relies most on" in (tmp_path / "index.html").read_text()
