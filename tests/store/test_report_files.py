import json

import pytest

from foldwise.errors import StudyError
from foldwise.store.report_files import check_free, make_room, published_files


def report_of(folder, source):
    (folder / "tables").mkdir(parents=True, exist_ok=True)
    for name in ("index.html", "tables/estimates.csv"):
        (folder / name).write_text(source)
    (folder / "provenance.json").write_text(
        json.dumps({"source": source, "versions": {}, "files": ["tables/estimates.csv"]})
    )


def test_only_the_files_that_a_report_lists_may_be_replaced(tmp_path):
    report_of(tmp_path, "a.yaml")
    (tmp_path / "tables/noise.csv").write_text("mine")
    check_free(tmp_path, ["index.html", "tables/estimates.csv", "tables/size.csv"])
    with pytest.raises(StudyError, match=r"noise\.csv, which foldwise did not write"):
        check_free(tmp_path, ["tables/noise.csv"])
    with pytest.raises(StudyError, match="which it is made from"):
        make_room(tmp_path, "a.yaml", [tmp_path / "tables/estimates.csv"])


def test_a_lost_list_of_files_comes_back_from_the_cache(tmp_path):
    report_of(tmp_path, "a.yaml")
    files = published_files(tmp_path)
    (tmp_path / "provenance.json").write_text("edited")
    with pytest.raises(StudyError):
        make_room(tmp_path, "a.yaml", [])
    make_room(tmp_path, "a.yaml", [], files)
    assert published_files(tmp_path) == files


def test_studies_that_take_turns_under_one_name_keep_one_folder_each(tmp_path):
    (tmp_path / "s-2").mkdir()
    for source in "ababa":
        make_room(tmp_path / "s", source, [])
        report_of(tmp_path / "s", source)
    pages = {path.parent.name: path.read_text() for path in tmp_path.glob("*/index.html")}
    assert pages == {"s": "a", "s-3": "a", "s-4": "b"}
