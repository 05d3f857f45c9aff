import pandas as pd

from foldwise import api
from foldwise.jobs import write_report
from foldwise.plan.records import ReportOrder
from foldwise.settings.figures import Figures
from foldwise.store import layout
from foldwise.store.columnar import read_frames, write_frames
from foldwise.store.files import write_json
from tests.report.made_studies import study


def test_a_large_study_that_leaves_its_long_tables_on_disk_gets_the_same_report(tmp_path, monkeypatch):
    skills = {"prior": 0.0, "tree": 0.9, "xgboost": 2.0}
    outline, tables = study(skills, datasets=("a", "b"), rows=80, figures=Figures(formats=()))
    panels = [(name, "cv", tmp_path / name, None, ()) for name in "ab"]
    for name, _, path, *_ in panels:
        own = {key: each[each["dataset"] == name] for key, each in tables.items() if "dataset" in each}
        write_frames(path, own)
    order = ReportOrder(key="k", outline=outline, problems=(), panels=panels, ordered_at=0)
    write_json(tmp_path / "order", order.model_dump(mode="json"))

    found = []
    for most in (2, 1):
        (tmp_path / str(most)).mkdir()
        monkeypatch.chdir(tmp_path / str(most))
        monkeypatch.setattr(write_report, "MANY_PANELS", most)
        write_report.report_study(tmp_path / "order", "")
        folder = layout.StudyFolder(outline.name)
        files = {path: path.read_bytes() for path in folder.report.rglob("*") if path.is_file()}
        stored = read_frames(folder.report_tables)
        found.append((files, len(stored["curves"]), api._tables(stored, folder.page)))
    (files, held, frames), (large_files, large_held, large_frames) = found
    assert held > 0 == large_held
    assert [path for path in files | large_files if files.get(path) != large_files.get(path)] == []
    assert set(frames) == set(large_frames)
    for name in frames:
        pd.testing.assert_frame_equal(frames[name], large_frames[name])
