"""A contributor adds a learner, an ensemble, a scheme and a measure to a copy of the source, and runs a study."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

import foldwise
from foldwise.settings.ensembles import Bagging
from foldwise.settings.kind import Kind
from foldwise.settings.models import KINDS
from foldwise.settings.schemes import SCHEMES, KFold

ROOT = Path(__file__).parents[1]
ADDED = {
    "settings/ensembles.py": '''
@KINDS.declare("centroid")
class Centroid(Kind):
    """The nearest class mean."""

    implementation = "foldwise.learners.centroid:Centroid"
    role = "learner"
    tasks = ("classification",)
    phrase = "the nearest class mean"
    sources = ("kittler1998",)
    space = {}

    def seconds(self, shape, members):
        return 0.004


@KINDS.declare("subagging")
class Subagging(Wrapper):
    """Fits on random halves."""

    implementation = "foldwise.ensembles.subagging:Subagging"
    phrase = "subsample aggregating"
    sources = ("ho1998",)
    space = {}

    size: Size = 5

    def seconds(self, shape, members):
        return self.size * members / 2
''',
    "learners/centroid.py": """
from foldwise.learners.encoding import EncodedLearner
from foldwise.learners.posteriors import LinearClassifier


class Centroid(EncodedLearner):
    def fit_encoded(self, data, seed):
        present, masses = data.class_masses()
        means = masses @ data.x / masses.sum(axis=1, keepdims=True)
        return LinearClassifier(data.encoding, present, data.table.outputs, means, -(means**2).sum(axis=1) / 2)
""",
    "ensembles/subagging.py": """
from dataclasses import dataclass

import numpy as np

from foldwise.ensembles.committee import Committee
from foldwise.learners.training import trainer_for
from foldwise.records.seeds import generator


@dataclass
class Subagging:
    learner: object
    size: int

    def fit(self, table, sample, seed):
        trainer, random = trainer_for(self.learner, table, sample), generator(seed, "halves")
        halves = [random.permutation(len(sample)) % 2 for _ in range(self.size)]
        members = [trainer.fit(half, half * sample.mass, seed) for half in halves]
        return Committee(members, np.ones(self.size), trainer.reader, vote=False)
""",
    "settings/schemes.py": '''
@SCHEMES.declare("stripes")
class Stripes(Scheme):
    """Every third row is tested."""

    implementation = "foldwise.resampling.stripes:stripes"
    inference = Inference.ONE_TEST_SET
    sources = ("dietterich1998",)
    draws_splits = False

    def count(self, units):
        return 1

    def phrase(self):
        return "testing every third row"
''',
    "resampling/stripes.py": """
import numpy as np

from foldwise.records.sample import Sample, Split


def stripes(scheme, table, seed):
    rows = np.arange(len(table))
    return [Split(0, 0, Sample.of(rows[rows % 3 > 0]), rows[::3])]
""",
    "measures/labels.py": """
def double_error(t):
    return 2 * t.mean(t.labels != t.y)
""",
}
MEASURE = '    "double_error": MeasureKind("twice the error", "lower", "labels", (0, 2)),\n'
STUDY = {
    "datasets": ["sonar"],
    "learners": ["centroid"],
    "ensembles": {"subagging": {"size": 8}},
    "references": [],
    "resampling": ["stripes"],
    "measure": "double_error",
    "analyses": ["size", "diversity", "noise"],
    "figures": {"formats": []},
}


def test_one_declaration_and_one_implementation_are_enough(tmp_path):
    for folder in ("src", "workflow", "profiles"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    package = tmp_path / "src/foldwise"
    for name, text in ADDED.items():
        with (package / name).open("a") as file:
            file.write(text)
    measures = package / "settings/measures.py"
    measures.write_text(measures.read_text().replace("MEASURES = {\n", "MEASURES = {\n" + MEASURE))
    (tmp_path / "s.json").write_text(json.dumps(STUDY))
    subprocess.run(
        [sys.executable, "-m", "foldwise", "run", "s.json", "--cores", "1"],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(tmp_path / "src")},
        check=True,
    )
    report = tmp_path / "reports/s"

    def table(name):
        return pd.read_csv(report / f"tables/{name}.csv")

    costs = {model["name"]: model["cost"] for model in json.loads((report / "provenance.json").read_text())["models"]}
    assert costs["subagging-centroid"] == pytest.approx(4 * costs["centroid"], rel=0.05)
    methods, bibliography = ((report / name).read_text() for name in ("methods.tex", "methods.bib"))
    for words in ("the nearest class mean", "subsample aggregating", "testing every third row", "twice the error"):
        assert words in " ".join(methods.split())
    assert all(key in bibliography for key in ("kittler1998", "ho1998", "dietterich1998"))
    assert set(table("size").model) == set(table("diversity").model) == {"subagging-centroid"}
    assert set(table("noise").model) == {"centroid", "subagging-centroid"}
    estimates = table("estimates").set_index(["measure", "model"])
    assert (estimates.value["double_error"] == 2 * estimates.value["error"]).all()
    assert (estimates.low["double_error"] < estimates.high["double_error"]).all()
    comparisons = table("comparisons").set_index("measure")
    assert set(comparisons.test["error"]) == {"mcnemar_exact"}
    assert comparisons.p["double_error"].notna().all()


def test_a_declaration_that_lacks_a_fact_is_refused_and_inherits_no_wording():
    with pytest.raises(TypeError, match=r"'bare' lacks phrase, sources.*implementation, role, seconds"):
        KINDS.declare("bare")(type("Bare", (Kind,), {}))
    with pytest.raises(TypeError, match="'pasting' lacks phrase, sources"):
        KINDS.declare("pasting")(type("Pasting", (Bagging,), {}))
    with pytest.raises(TypeError, match="'blocks' lacks phrase, sources, inference"):
        SCHEMES.declare("blocks")(type("Blocks", (KFold,), {}))


def test_every_source_that_a_declaration_names_can_be_cited():
    from foldwise.report.bibliography import bibtex

    cited = {source for kind in KINDS.values() for classes in (0, 2, 3) for source in kind.sources_for(classes)}
    for source in cited | {source for scheme in SCHEMES.values() for source in scheme.sources}:
        assert source in bibtex(source)


def test_what_a_learner_is_written_with_comes_from_foldwise_itself_and_keeps_its_home():
    from foldwise.models.build import build
    from foldwise.records.learner import Model

    assert (foldwise.build, foldwise.Model) == (build, Model)
    assert all(callable(getattr(foldwise, name)) for name in dir(foldwise))
