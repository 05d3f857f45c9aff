import io
import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import foldwise


def test_init_writes_the_study_that_run_would_use_and_never_overwrites(folder):
    folder.data.rename(columns={"y": "dead: yes"}).to_csv(folder / "my data.csv", index=False)
    folder.command("init", "my data.csv", "--target", "dead: yes", "--drop", "c")
    listed = folder.command("check", "my data.yaml")
    assert listed == folder.command("check", "my data.csv", "--target", "dead: yes", "--drop", "c")
    assert "90 rows, 2 features" in listed
    assert "exists already" in folder.command("init", "my data.csv", "--target", "dead: yes", status=2)


def test_exported_predictions_give_the_studys_error_and_the_same_tables_through_compare(folder):
    folder.write(learners=["lda", "tree"], resampling={"cv": {"type": "kfold", "folds": 3, "repeats": 2}})
    assert "Run the study first" in folder.command("export", "study.yaml", status=2)
    folder.run()
    text = folder.command("export", "study.yaml", "--dataset", "data", "--scheme", "cv")
    exported = pd.read_csv(io.StringIO(text))
    assert list(exported.truth) == list(folder.data.y[exported.row])
    wrong = (exported.truth != exported.predicted).groupby(exported.model).mean()
    errors = folder.table("estimates").query("measure == 'error'").set_index("model").value
    assert errors.to_dict() == pytest.approx(wrong.to_dict())

    (folder / "outside.csv").write_text(text)
    folder.command("compare", "outside.csv")
    for name, columns in {"estimates": ["value", "low", "high"], "comparisons": ["difference", "p_holm"]}.items():
        np.testing.assert_allclose(folder.table(name, "outside")[columns], folder.table(name)[columns], atol=1e-9)


def test_snakemake_runs_a_study_file_without_mixing_in_the_default_study(folder, root):
    folder.formats = ["svg"]
    shutil.copy(root / "Snakefile", folder.path)
    for part in ("workflow", "profiles", "config"):
        shutil.copytree(root / part, folder / part)
    assert "dataset=glass, scheme=cv, model=bagging-tree" in folder.command("-n", program="snakemake")
    folder.write(datasets={"data": {"path": "data.csv", "target": "y", "positive": "no"}})
    flags = ["--cores", "2", "--configfile", "study.yaml"]
    said = folder.command(*flags, program="snakemake")
    assert "reports/study/index.html\n" in said
    assert "rule fit" not in said
    assert set(folder.table("estimates").dataset) == {"data"}
    assert "index.html" in folder.command(*flags, program="snakemake")
    folder.write(lerners=["lda"])
    assert "Did you mean 'learners'" in folder.command(*flags, program="snakemake", status=2)


def test_the_workflow_serves_as_a_module_of_a_larger_pipeline(folder):
    folder.write()
    (folder / "Snakefile").write_text(
        "from foldwise.jobs.launch import SNAKEFILE\n"
        "module comparison:\n    snakefile: SNAKEFILE\n    config: {'study': 'study.yaml'}\n"
        "use rule * from comparison as comparison_*\n"
        "rule paper:\n    input: rules.comparison_study.input\n    output: 'paper.csv'\n    default_target: True\n"
        "    shell: 'cp reports/study/tables/estimates.csv {output}'\n"
    )
    folder.command("--cores", "2", "--force-use-threads", program="snakemake")
    assert set(pd.read_csv(folder / "paper.csv").model) == {"lda", "prior"}
    assert "Nothing to be done" in folder.command("--cores", "2", program="snakemake")


def test_python_takes_data_frames_and_returns_the_reports_tables(folder, monkeypatch):
    monkeypatch.chdir(folder.path)
    frame = folder.data.assign(y=folder.data.a * 2 + folder.data.b)
    study = {
        "datasets": {"made": {"path": frame[:60], "test": frame[60:][["y", "c", "b", "a"]], "target": "y"}},
        "learners": {"linear": None, "logistic": None, "knn": {"tune": {"k": range(1, 4)}}},
        "ensembles": [],
        "references": [],
        "resampling": ["holdout"],
        "analyses": ["importance"],
        "figures": {"formats": []},
    }
    tables = foldwise.run(study, name="frames")
    rmse = tables["estimates"].query("measure == 'rmse' and model == 'linear'").set_index("scheme").value
    assert rmse.to_dict() == pytest.approx({"holdout": 0, "fixed": 0}, abs=1e-6)
    assert list(tables.importance.query("model == 'linear'").sort_values("value").feature) == ["c", "b", "a"]
    assert set(tables.problems.query("kind == 'skipped'").model) == {"logistic"}
    assert set(tables.tuning.setting) == {"k"}
    assert tables.report == folder / "reports/frames/index.html"
    with pytest.raises(foldwise.StudyError, match="outcome"):
        foldwise.run(frame, target="outcome")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["run", "absent.yaml"], "absent.yaml"),
        (["run", "absent.csv", "--target", "y"], "absent.csv does not exist"),
        (["run", "data.csv", "--target", "why"], "why"),
        (["run", "one.csv", "--target", "y"], "yes"),
        (["run", "study.yaml"], "Did you mean 'max_depth'"),
        (["run", "study.yaml", "--target", "y"], "goes with a data file"),
    ],
)
def test_bad_input_exits_2_with_one_message_and_writes_no_report(folder, arguments, message):
    folder.data.assign(y="yes").to_csv(folder / "one.csv", index=False)
    folder.write(learners={"tree": {"max_dept": 3}})
    said = folder.command(*arguments, status=2)
    assert message in said
    assert len(said.splitlines()) == 1
    assert not (folder / "reports").exists()


def test_the_snakefile_and_the_command_line_load_no_numeric_library():
    code = "import sys, foldwise.cli.commands, foldwise.jobs.launch; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"numpy", "pandas", "numba", "snakemake"} & set(loaded)


def test_a_wheel_holds_all_that_a_run_outside_the_checkout_needs(folder, root, tmp_path):
    site = tmp_path / "site-packages"
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=root, check=True)
    shutil.unpack_archive(next(tmp_path.glob("*.whl")), site, "zip")
    installed = sorted(site.rglob("*"))
    folder.env |= {"PYTHONPATH": str(site), "PYTHONDONTWRITEBYTECODE": "1"}
    folder.write(datasets=["glass"])
    assert "rule fit" in folder.run("--profile", "slurm", "--", "-n")
    folder.run()
    assert set(folder.table("estimates").dataset) == {"glass"}
    assert sorted(site.rglob("*")) == installed
