"""A run loses nothing that the user made, and stores nothing stale."""

import os
import shutil
from pathlib import Path

import pytest

MINE = """
import importlib, pathlib, sys
sys.path.insert(0, str(pathlib.Path(__file__).parent / "elsewhere"))
from shared import OFFSET
from foldwise.learners.knn import Knn

def make():
    return Knn(OFFSET + importlib.import_module("hel" + "per").K + int(open("k" + ".txt").read()))
"""


def test_a_folder_that_foldwise_did_not_write_is_refused_before_any_fit(folder):
    folder.write()
    (folder / "reports/study").mkdir(parents=True)
    (folder / "reports/study/index.html").write_text("mine")
    assert "reports/study/index.html, which foldwise did not write" in folder.run(status=2)
    assert (folder / "reports/study/index.html").read_text() == "mine"
    assert not folder.blocks()


def test_a_second_study_of_the_same_name_moves_the_first_report_aside_and_clean_spares_other_files(folder):
    for year, learner in (("2023", "lda"), ("2024", "knn")):
        (folder / year).mkdir()
        shutil.copy(folder / "data.csv", folder / year)
        folder.write(f"{year}/study", learners=[learner])
        said = folder.run(study=f"{year}/study.yaml")
    assert "held the report of 2023/study.yaml, which is now in reports/study-2" in said
    assert set(folder.table("estimates").model) == {"knn", "prior"}
    assert set(folder.table("estimates", "study-2").model) == {"lda", "prior"}

    (folder / "scratch").mkdir()
    (folder / "results/foldwise/blocks").symlink_to(folder / "scratch")
    mine = ["scratch/thesis.txt", f"scratch/{'a' * 24}.json", "results/foldwise/studies/study/tables/notes.parquet"]
    for name in mine:
        (folder / name).write_text("mine")

    def cache():
        return {path: (path.stat().st_mtime_ns, path.stat().st_size) for path in folder.path.glob("results/**/*")}

    before = cache()
    assert "Would remove 0" not in folder.command("clean", "2024/study.yaml", "-n")
    assert cache() == before
    folder.command("clean", "2024/study.yaml")
    assert len(folder.blocks()) == 2
    assert all((folder / name).exists() for name in mine)

    if Path("/dev/full").exists():
        with Path("/dev/full").open("w") as full:
            process = folder.start("export", "2024/study.yaml", stdout=full)
        assert process.communicate()[1] == "foldwise: cannot write the output: No space left on device.\n"
        assert process.returncode == 1


def test_a_model_is_refitted_when_any_file_that_it_read_has_changed(folder):
    (folder / "elsewhere").mkdir()
    files = {"mine.py": MINE, "elsewhere/shared.py": "OFFSET = 0", "helper.py": "K = 1", "k.txt": "0"}
    for name, text in files.items():
        (folder / name).write_text(text)
    folder.write(learners={"mine": {"type": "mine.make"}}, resampling=["holdout"])

    def brier():
        folder.run()
        return folder.table("estimates").query("model == 'mine' and measure == 'brier'").value.item()

    of_one_neighbour = brier()
    assert "mine*" in folder.command("check", "study.yaml")
    for name in ("elsewhere/shared.py", "k.txt", "helper.py"):
        (folder / name).write_text(files[name][:-1] + "9")
        assert "mine, prior*" in folder.command("check", "study.yaml")
        if name != "helper.py":
            (folder / name).write_text(files[name])
    assert brier() != pytest.approx(of_one_neighbour)


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        (["--cores", "3", "--profile", "mine"], {"cores": 3, "scheduler": "ilp", "rate": 10}),
        (["--cores", "3"], {"cores": 3, "scheduler": "greedy", "rate": 100}),
        (["--cores", "3", "--", "--executor=slurm", "-j", "50"], {"cores": None, "jobs": 50, "rate": 100}),
        (["--cores", "3", "--", "-e", "slurm", "-j", "50"], {"cores": None, "jobs": 50, "rate": 100}),
    ],
)
def test_cores_go_only_to_a_local_run_and_a_users_profile_wins(folder, monkeypatch, flags, expected):
    import snakemake.cli

    from foldwise.jobs import launch

    (folder / "mine").mkdir()
    (folder / "mine/config.yaml").write_text("max-jobs-per-timespan: 10/1m\nscheduler: ilp\n")
    monkeypatch.chdir(folder.path)
    monkeypatch.delitem(os.environ, "SNAKEMAKE_PROFILE", raising=False)
    seen = {}
    monkeypatch.setattr(snakemake.cli, "args_to_api", lambda settings, parser: seen.update(vars(settings)))
    passed = flags[flags.index("--") + 1 :] if "--" in flags else []
    launch._snakemake([*launch._profiles(["mine"] if "mine" in flags else []), *passed], 3, 3)
    seen["rate"] = getattr(seen["max_jobs_per_timespan"], "max_jobs", None)
    assert {key: seen[key] for key in expected} == expected
