import re
import shutil
import subprocess

import pandas as pd
import pytest

from foldwise.report import latex
from foldwise.report.display_table import DisplayTable, numbers, p_values, texts
from foldwise.report.publish import publish
from tests.report.made_studies import AWKWARD, study, with_analyses

LEARNERS = ("tree", "stump", "naive_bayes")
DEFAULT = (
    *("prior", *LEARNERS, "logistic", "lda", "knn", "forest", "xgboost"),
    *(f"{ensemble}-{learner}" for ensemble in ("bagging", "adaboost") for learner in LEARNERS),
)
needs_latex = pytest.mark.skipif(not (shutil.which("pdflatex") and shutil.which("pdftotext")), reason="no pdflatex")


@pytest.fixture(scope="module")
def default(tmp_path_factory):
    """The folder of a report with the default study's models."""
    folder = tmp_path_factory.mktemp("default")
    skills = {name: place / 6 for place, name in enumerate(DEFAULT)}
    outline, tables = study(skills, datasets=("house_votes", "ionosphere"), classes=("democrat", "republican"), rows=80)
    publish(outline, with_analyses(outline, tables), [], folder, folder)
    return folder


def compiled(folder, body, *more):
    """The log and the text of an article."""
    (folder / "paper.tex").write_text(
        rf"\documentclass{{article}}\usepackage{{booktabs}}\begin{{document}}{body}\end{{document}}"
    )
    for command in (["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "paper"], *more):
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace", check=False)
        assert done.returncode == 0, done.stdout[-2000:]
    text = subprocess.run(["pdftotext", "-layout", "paper.pdf", "-"], cwd=folder, capture_output=True, text=True).stdout
    return (folder / "paper.log").read_text(errors="replace"), text


@needs_latex
def test_every_table_fits_the_page_in_a_float_and_loses_no_row(default):
    files = [path.name for path in sorted((default / "tables").glob("*.tex")) if path.read_text().startswith("%")]
    floats = (
        rf"\begin{{table}}\centering\caption{{A.}}\input{{tables/{name}}}\end{{table}}\clearpage" for name in files
    )
    log, text = compiled(default, "\n".join(floats))
    assert len(files) > 25
    assert re.findall(r"Float too large.*|Overfull.*", log) == []
    pairs = 2 * len(DEFAULT) * (len(DEFAULT) - 1) // 2
    assert len(re.findall(r"\] +(< )?[01]\.\d+ +(unclear|[ab] better)", text)) >= pairs


@needs_latex
def test_the_supplements_and_the_methods_compile_in_the_text(default):
    files = [path.name for path in sorted((default / "tables").glob("*.tex")) if not path.read_text().startswith("%")]
    body = "".join(f"\\input{{tables/{name}}}\n\n" for name in files)
    log, _ = compiled(
        default, body + r"\input{methods}\bibliographystyle{plain}\bibliography{methods}", ["bibtex", "paper"]
    )
    assert r"Overfull \vbox" not in log
    assert "Breiman" in (default / "paper.bbl").read_text()


@needs_latex
def test_awkward_names_stay_text(tmp_path):
    skills = {name: 0.5 + place / 4 for place, name in enumerate(AWKWARD)}
    outline, tables = study(skills, datasets=(AWKWARD[3],), classes=("<b>", "$y$"), rows=60)
    failure = {"kind": "failed", "dataset": AWKWARD[0], "scheme": "cv", "model": "<i>", "message": "</table> 100% \\"}
    publish(outline, tables | {"problems": pd.DataFrame([failure])}, [], tmp_path, tmp_path)
    _, text = compiled(tmp_path, "".join(f"\\input{{{path}}}\n\n" for path in sorted(tmp_path.rglob("*.tex"))))
    assert all(name in text for name in ("$x$", "=1+1", "& 50%", "[U+6A21]"))


def test_the_best_and_the_shortlist_are_marked(tmp_path):
    publish(*study(), [], tmp_path, tmp_path)
    rows = [line for line in (tmp_path / "tables/leaderboard__toy__cv.tex").read_text().splitlines() if " & " in line]
    assert rows[1].startswith(r"adaboost-tree & may be best & \textbf{0.045}")
    assert rows[2].startswith(r"bagging-tree & may be best & \underline{0.055}")
    assert rows[3].startswith("xgboost & ruled out & 0.185")


def test_a_small_size_beside_large_ones_is_not_rounded_away(tmp_path):
    outline, tables = study({"stump": 1, "forest": 2, "bagging-tree": 2}, rows=40)
    tables["criteria"]["size"] = [3, 21_345.6, 8_000.2]
    publish(outline, tables, [], tmp_path, tmp_path)
    assert "\nstump & 3 &" in (tmp_path / "tables/criteria__toy__cv.tex").read_text()


def test_a_wide_table_parts_no_p_from_its_verdict():
    counts = [(title, numbers([123_456_789])) for title in "abcde"]
    tests = [("Wilcoxon p", p_values([0.5])), ("p", p_values([0.9])), ("Verdict", texts(["unclear"]))]
    text = latex.table(DisplayTable("", "", "", "", [("Model", texts(["a"])), *counts, *tests]))
    assert text.count("toprule") == 2
    assert "0.50 & 0.90 & unclear" in text
