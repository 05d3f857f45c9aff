"""The manual's examples, run as they stand on its pages."""

import re
import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from tests.commands.conftest import BIN, ROOT
from tests.test_docs import examples


def shown(page, language):
    return examples(ROOT / "docs" / page, language)


def shell(folder, script):
    env = folder.env | {"PATH": f"{BIN}:{folder.env['PATH']}"}
    done = subprocess.run(["bash", "-ec", script], cwd=folder.path, env=env, text=True, capture_output=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def python(folder, *scripts):
    (folder / "example.py").write_text("\n".join(scripts))
    return shell(folder, f"'{sys.executable}' example.py")


@pytest.fixture
def visits(folder):
    random, rows = np.random.default_rng(0), 120
    table = pd.DataFrame({"age": random.normal(60, 12, rows).round(), "crp": random.lognormal(size=rows).round(2)})
    table["ward"] = random.choice(["east", "west", "north"], rows)
    table["outcome"] = np.where(table.age + 8 * random.normal(size=rows) > 65, "died", "lived")
    table.assign(patient=[f"P{row // 2:03}" for row in range(rows)]).to_csv(folder / "visits.csv", index=False)
    folder.write(datasets={"visits": {"path": "visits.csv", "target": "outcome", "group": "patient"}})
    return folder


def test_the_walk_through_ends_in_a_paper_and_in_predictions(folder):
    make, check, init, *rest = shown("walk-through.md", "sh")
    assert "569 rows" in shell(folder, make + check + init)
    (folder / "tumours.yaml").write_text(*shown("walk-through.md", "yaml"))
    shell(folder, "".join(rest))
    truth, found = (pd.read_csv(folder / name) for name in ("tumours.csv", "predictions.csv"))
    assert (found.predicted == truth.target).mean() > 0.95
    (paper,) = shown("walk-through.md", "latex")
    assert all((folder / name).exists() for name in re.findall(r"\{(reports/.*?\.\w+)\}", paper))
    if shutil.which("pdflatex"):
        (folder / "paper.tex").write_text(paper)
        assert "Output written on paper.pdf" in shell(folder, "pdflatex -halt-on-error -interaction=nonstopmode paper")


def test_the_learners_of_ones_own_beat_guessing(folder):
    (folder / "my_methods.py").write_text("\n".join(shown("adding-a-learner.md", "python")[:2]))
    models = next(text for text in shown("adding-a-learner.md", "yaml") if "my_methods.Subagging" in text)
    rest = "datasets: [sonar]\nreferences: []\nresampling: [holdout]\nfigures: {formats: []}\n"
    (folder / "study.yaml").write_text(models + rest)
    folder.run()
    errors = folder.table("estimates").query("measure == 'error'").set_index("model").value
    assert errors[["selective", "subagging"]].max() < errors["prior"] - 0.1


def test_the_python_examples_run(visits):
    # Each study is cut down to two cheap models, and what is left of the call is as on the page.
    setting = """
import foldwise, pandas as pd
frame = table = new_patients = pd.read_csv("visits.csv")
X, y = frame[["age", "crp", "ward"]], frame["outcome"]
predictions = pd.DataFrame({"y": y == "died", "age": frame.age / 120, "crp": frame.crp / 100})
whole = foldwise.run
def run(study, **settings):
    settings["cores"] = 1
    small = {"ensembles": [], "references": [], "resampling": ["holdout"], "figures": {"formats": []}}
    if isinstance(study, dict):
        return whole(small | study, **settings)
    small["learners"] = ["lda"]
    return whole(study, **(settings if isinstance(study, str) else small | settings))
foldwise.run = run
"""
    said = python(visits, setting, *shown("python.md", "python"), "print(sorted(set(tables.estimates.model)))")
    assert said.splitlines()[-1] == "['forest', 'mine', 'prior', 'tree', 'tuned']"


def test_a_saved_model_scores_new_visits_in_the_shell_and_in_python(visits):
    pd.read_csv(visits / "visits.csv").drop(columns="outcome")[:9].to_csv(visits / "new-visits.csv", index=False)
    (commands,) = shown("saved-models.md", "sh")
    shell(visits, commands.replace("visits.csv --target outcome", "study.yaml"))
    found = pd.read_csv(visits / "predictions.csv")
    assert ",".join(found) == shown("saved-models.md", "csv")[0].splitlines()[0]
    said = python(visits, *shown("saved-models.md", "python"), "print(*model.predict(new))")
    assert said.split() == list(found.predicted)
