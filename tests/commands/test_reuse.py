import os
import shutil

CV = {"cv": {"type": "kfold", "folds": 3}}
DATA = {"data": {"path": "data.csv", "target": "y"}}


def test_additions_fit_only_their_own_cells_and_nothing_else_refits(folder):
    folder.formats = ["svg"]
    folder.write()
    assert "2 cells, 0 cached" in folder.command("check", "study.yaml")
    assert not folder.blocks()
    assert folder.fitted_by() == 2
    assert "2 cells, 2 cached" in folder.command("check", "study.yaml")

    # One model on one dataset, a rule over stored predictions, a dataset and a scheme.
    datasets = DATA | {"more": {"path": "data.csv", "target": "y", "drop": ["c"], "resampling": ["cv"]}}
    grown = {"learners": ["lda", "knn"], "ensembles": ["sum"], "resampling": CV | {"holdout": None}}
    folder.write(datasets=datasets, **grown)
    assert "12 cells, 2 cached" in folder.command("check", "study.yaml")
    assert folder.fitted_by() == 1 + 3 + 3

    # Reordered, renamed, touched, moved, without Snakemake's records, and judged another way.
    judged = {"data": DATA["data"] | {"threshold": 0.3, "costs": {"false_negative": 5}, "positive": "no"}}
    reordered = {"learners": {"knn": None, "fisher": {"type": "lda"}}, "resampling": {"holdout": None} | CV}
    folder.write(datasets=judged, **grown | reordered, alpha=0.01, measure="brier", margin=0.02)
    os.utime(folder / "data.csv")
    shutil.rmtree(folder / ".snakemake")
    folder.path = folder.path.rename(folder.path.with_name("moved"))
    assert folder.fitted_by() == 0
    assert set(folder.table("estimates").model) == {"knn", "fisher", "sum", "prior"}
    assert not [name for name in folder.report() if "more" in name]


def test_a_second_run_rewrites_nothing_and_a_lost_report_comes_back(folder):
    folder.formats = ["svg"]
    folder.write()
    first, report = folder.run(), folder.report()
    times = {path: path.stat().st_mtime_ns for path in folder.path.glob("reports/**/*")}
    assert folder.run() in first
    assert times == {path: path.stat().st_mtime_ns for path in folder.path.glob("reports/**/*")}
    (folder / "reports/study/tables/estimates.csv").write_text("edited")
    assert folder.fitted_by() == 0
    assert folder.report() == report


def test_files_that_come_and_go_in_the_report_folder_are_no_part_of_the_report(folder):
    folder.write()
    notes = folder / "reports/study/notes.txt"
    notes.parent.mkdir(parents=True)
    notes.write_text("mine")
    folder.run()
    notes.unlink()
    assert "cells" not in folder.run()
    (folder / "reports/study/index.html").unlink()
    assert "2 cells, 2 cached" in folder.run()
    assert (folder / "reports/study/index.html").exists()


def test_changed_data_settings_and_seed_make_just_their_cells_stale(folder):
    shutil.copy(folder / "data.csv", folder / "copy.csv")
    datasets = DATA | {"copy": {"path": "copy.csv", "target": "y", "drop": ["c"]}}
    folder.write(datasets=datasets, learners=["lda", "knn"])
    assert folder.fitted_by() == 6
    folder.write(datasets=datasets, learners={"lda": None, "knn": {"k": 7}})
    assert "6 cells, 4 cached" in folder.command("check", "study.yaml")
    folder.write(datasets=datasets, learners=["lda", "knn"], seed=2)
    assert "6 cells, 0 cached" in folder.command("check", "study.yaml")

    folder.write(datasets=datasets, learners=["lda", "knn"])
    before = (folder / "copy.csv").stat()
    (folder / "copy.csv").write_text((folder / "copy.csv").read_text().replace("0.126", "9.126", 1))
    os.utime(folder / "copy.csv", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert (folder / "copy.csv").stat().st_size == before.st_size
    assert folder.fitted_by() == 3


def test_edited_code_and_upgraded_libraries_refit_just_what_depends_on_them(folder, root, tmp_path):
    package, site = tmp_path / "code/foldwise", tmp_path / "site-packages"
    shutil.copytree(root / "src/foldwise", package, ignore=shutil.ignore_patterns("__pycache__"))
    for part in ("workflow", "profiles"):
        shutil.copytree(root / part, package / part)
    (site / "mylib-1.0.dist-info").mkdir(parents=True)
    (site / "mylib-1.0.dist-info/METADATA").write_text("Metadata-Version: 2.1\nName: mylib\nVersion: 1.0\n")
    (site / "mylib.py").write_text("from foldwise.learners.lda import Lda\n")
    folder.env["PYTHONPATH"] = os.pathsep.join([str(package.parent), str(site)])
    (folder / "mine.py").write_text(
        "from depth import K\nfrom foldwise.learners.knn import Knn\nMine = lambda: Knn(K)\n"
    )
    (folder / "depth.py").write_text("K = 1\n")
    folder.write(learners={"naive_bayes": None, "mine": {"type": "mine.Mine"}, "theirs": {"type": "mylib.Lda"}})
    assert folder.fitted_by() == 4
    one_neighbour = folder.table("estimates").query("model == 'mine' and measure == 'brier'").value.item()

    def append(path):
        path.write_text(path.read_text() + "\n# edited\n")

    append(package / "report/terminal.py")
    append(package / "statistics/evaluate.py")
    assert "4 cells, 4 cached" in folder.command("check", "study.yaml")
    append(package / "learners/naive_bayes.py")
    assert "naive_bayes, mine*, theirs*, prior*" in folder.command("check", "study.yaml")
    (site / "mylib-1.0.dist-info/METADATA").write_text("Metadata-Version: 2.1\nName: mylib\nVersion: 1.1\n")
    assert "naive_bayes, mine*, theirs, prior*" in folder.command("check", "study.yaml")
    (folder / "depth.py").write_text("K = 9\n")
    assert folder.fitted_by() == 3
    assert folder.table("estimates").query("model == 'mine' and measure == 'brier'").value.item() < one_neighbour


def test_studies_share_cells_and_clean_frees_what_the_named_ones_do_not_use(folder):
    folder.formats = ["svg"]
    folder.write("one")
    folder.write("two", learners=["lda", "knn"])
    assert folder.fitted_by(study="two.yaml") == 3
    assert folder.fitted_by(study="one.yaml") == 0
    (folder / "results/mine.csv").write_text("not the cache's")
    folder.command("clean", "one.yaml", "two.yaml")
    assert len(folder.blocks()) == 3
    folder.command("clean", "one.yaml")
    assert len(folder.blocks()) == 2
    assert "Nothing to be done" in folder.run("--", "-n", study="one.yaml")
    assert (folder / "results/mine.csv").exists()


def test_own_code_inside_params_and_a_column_of_scores_make_just_their_cells_stale(folder):
    (folder / "mine.py").write_text("from sklearn.svm import LinearSVC\nbase = lambda: LinearSVC(C=1)\n")
    nested = {"type": "sklearn.calibration.CalibratedClassifierCV", "params": {"estimator": {"type": "mine.base"}}}
    sections = {"datasets": {"data": DATA["data"] | {"drop": ["c"]}}, "learners": {"lda": None, "nested": nested}}
    folder.write(**sections)
    assert folder.fitted_by() == 3
    (folder / "mine.py").write_text((folder / "mine.py").read_text().replace("C=1", "C=2"))
    folder.write(**sections, references={"old": {"column": "c"}})
    assert "lda*, nested, old, prior*" in folder.command("check", "study.yaml")
    folder.run()
    folder.data.assign(c=-folder.data.c).to_csv(folder / "data.csv", index=False)
    assert "lda*, nested*, old, prior*" in folder.command("check", "study.yaml")


def test_a_learner_that_writes_to_the_table_fails_alone_and_compare_spares_the_report(folder):
    (folder / "mine.py").write_text("class Mine:\n    def fit(self, table, sample, seed):\n        table.x[:] = 0\n")
    folder.write(learners={"mine": {"type": "mine.Mine"}, "lda": None})
    assert "read-only" in folder.command("run", "study.yaml", "--cores", "1", status=1)
    assert folder.table("estimates").query("model == 'lda' and measure == 'auc'").value.item() > 0.7
    report = folder.report()
    folder.data[["a", "b", "y"]].to_csv(folder / "study.csv", index=False)
    assert "reports/study-predictions/index.html" in folder.command("compare", "study.csv", "--truth", "y")
    assert folder.report() == report
