"""The tutorials' study files and commands, taken from their pages, and what the pages say of the results."""

import io
import re
import shlex

import pandas as pd
import pytest

from scripts.tutorial_data import TELLING_GENES, write_clinical, write_omics


def follow(page, folder, root):
    """Each command's output, by the command's name."""
    text = (root / "docs" / page).read_text(encoding="utf-8")
    name, study = re.search(r"(?s)Save this as `(.+?)`:\s+```yaml\n(.+?)```", text).groups()
    (folder / name).write_text(study + "figures: {formats: []}\n")  # Drawing is tested with the report.
    commands = [shlex.split(line)[1:] for line in re.findall(r"(?m)^foldwise (?:check|run|fit|predict) .*", text)]
    return {command[0]: folder.command(*command, *["--cores", "1"] * (command[0] == "run")) for command in commands}


def predictions(output):
    return pd.read_csv(io.StringIO("\n".join(line for line in output.splitlines() if re.match(r"row,|\w+,\w+,", line))))


def test_the_clinical_study_finds_the_odd_hospital_and_scores_new_patients(folder, root):
    write_clinical(folder.path)
    said = follow("clinical-study.md", folder, root)
    assert "left out patient_id" in said["check"]
    estimates = folder.table("estimates", "icu").set_index(["scheme", "model", "measure"]).sort_index()
    estimates = estimates.value["cv", "logistic"]
    assert estimates[["auc", "sensitivity", "specificity"]].tolist() == pytest.approx([0.74, 0.9, 1 / 3], abs=0.03)
    ratios = folder.table("subgroups", "icu").query("model == 'logistic' and measure == 'observed_expected'")
    assert ratios.query("level == 'Westfield'").value.tolist() == pytest.approx([1.5, 1.7], abs=0.05)
    assert ratios.query("level == 'Hill Clinic'").note.str.startswith("too small").all()
    differs = folder.table("subgroup_tests", "icu").query("model == 'logistic' and verdict == 'differs'")
    assert set(zip(differs.by, differs.measure, strict=True)) == {("hospital", "observed_expected")}
    assert "Who is in the data" in (folder / "reports/icu/index.html").read_text(encoding="utf-8")
    assert predictions(said["predict"]).p_yes.between(0, 1).sum() == 5


def test_the_omics_study_finds_its_genes_and_scores_new_samples(folder, root):
    write_omics(folder.path)
    said = follow("omics-study.md", folder, root)
    assert "120 rows, 5,000 features" in said["check"]
    aucs = folder.table("estimates", "genes").query("measure == 'auc' and model != 'prior'")
    assert (set(aucs.scheme), aucs.value.min() > 0.75) == ({"cv", "sites"}, True)
    kept = folder.table("selection", "genes").query("scheme == 'cv' and model == 'top50'")
    always = kept.query("share == 1").feature.str.removeprefix("GENE").astype(int)
    assert ((always <= TELLING_GENES).mean() > 0.5, len(kept) > 150) == (True, True)
    assert predictions(said["predict"]).p_yes.between(0, 1).sum() == 5
