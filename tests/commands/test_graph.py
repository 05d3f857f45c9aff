"""What a user of Snakemake can see, ask for and build on."""

import re

import pandas as pd

MODULE = """
from foldwise.jobs.launch import SNAKEFILE

rule clean_up:
    input: "raw.csv"
    output: "made/data.csv"
    shell: "cp {input} {output}"

module comparison:
    snakefile: SNAKEFILE
    config: {"study": "study.yaml"}

use rule * from comparison as comparison_*

rule paper:
    input: rules.comparison_study.input
    output: "paper.csv"
    default_target: True
    shell: "cp reports/study/tables/estimates.csv {output}"
"""


def snakemake(folder, root, *flags, **more):
    workflow = ["--snakefile", root / "Snakefile", "--configfile", "study.yaml", "--cores", "1"]
    return folder.command(*workflow, *flags, program="snakemake", **more)


def test_the_graph_has_the_five_stages_and_is_free_of_lint(folder, root):
    folder.write()
    snakemake(folder, root, "--lint")
    assert not list(folder.path.glob("results/**/*.parquet"))
    drawn = snakemake(folder, root, "--rulegraph")
    rules = dict(re.findall(r'(\d+)\[label = "(\w+)"', drawn))
    edges = {(rules[a], rules[b]) for a, b in re.findall(r"(\d+) -> (\d+)", drawn)}
    assert {("prepare", "fit"), ("fit", "evaluate"), ("evaluate", "draw"), ("draw", "report")} <= edges


def test_one_prediction_file_is_a_target_that_pandas_opens_and_a_forced_rule_refits(folder, root):
    folder.write(learners={"lda": None, "../$(no) {way}": {"type": "knn"}})
    files = re.findall(r"output: (\S+/predictions/\S+)", snakemake(folder, root, "-n"))
    assert len(files) == 3
    assert all(re.fullmatch(r"[\w/-]+\.0-3\.parquet", file) for file in files)
    (wanted,) = (file for file in files if "/data/cv/lda/" in file)
    snakemake(folder, root, "--", wanted)
    assert len(folder.blocks()) == 1
    assert not (folder / "reports").exists()
    frame = pd.read_parquet(folder / wanted)
    assert list(frame.truth) == list(folder.data.y[frame.row])

    assert folder.fitted_by() == 2
    error = folder.table("estimates").query("model == 'lda' and measure == 'error'").value.item()
    assert abs(error - (frame.truth != frame.predicted).mean()) < 1e-9
    before = folder.blocks()
    assert "index.html" in snakemake(folder, root, "-R", "fit")
    assert len(folder.blocks().items() - before.items()) == 3


def test_as_a_module_it_takes_data_that_a_rule_makes_in_the_same_run(folder):
    folder.write(datasets={"data": {"path": "made/data.csv", "target": "y"}})
    (folder / "Snakefile").write_text(MODULE)
    (folder / "data.csv").rename(folder / "raw.csv")

    def error_of_lda():
        folder.command("--cores", "1", "--force-use-threads", program="snakemake")
        return pd.read_csv(folder / "paper.csv").query("model == 'lda' and measure == 'error'").value.item()

    assert error_of_lda() < 0.35
    assert "Nothing to be done" in folder.command("--cores", "1", program="snakemake")
    folder.data.assign(a=folder.data.a.to_numpy()[::-1]).to_csv(folder / "raw.csv", index=False)
    assert error_of_lda() > 0.35

    # A cluster runs the pipeline's own job in a process that plans nothing.
    (folder / "paper.csv").unlink()
    remote = ["--mode", "remote", "--target-jobs", "paper:", "--allowed-rules", "paper", "--latency-wait", "0"]
    folder.command("--cores", "1", *remote, program="snakemake")
    assert (folder / "paper.csv").exists()
