from dataclasses import replace

import numpy as np
import pytest

from foldwise.records.table import Factor
from foldwise.statistics.participants import participants
from tests.made_tables import table_of
from tests.report import made_studies
from tests.report.made_studies import AWKWARD, study, write_report


@pytest.mark.parametrize("classes", [(), ("no", "yes"), ("a", "b", "c")])
def test_the_page_names_every_level_as_text_and_says_which_are_too_small(classes, tmp_path, monkeypatch):
    site = Factor("lab", AWKWARD[:3], np.repeat([0, 1, 2], [100, 92, 8]))
    plain_panel = made_studies._panel
    monkeypatch.setattr(made_studies, "_panel", lambda *given: replace(plain_panel(*given), factors=(site,)))
    outline, tables = study({"prior": 0.0, "tree": 1.2}, classes=classes)
    table = replace(table_of(np.arange(200.0)[:, None], np.arange(200) % 2), site=site)
    figures = write_report(outline, tables | {"participants": participants(table, "toy", "y")}, tmp_path)
    page = (tmp_path / "report/index.html").read_text(encoding="utf-8")
    assert {"subgroups__toy__cv", "subgroup_calibration__toy__cv"} <= {figure.name for figure in figures}
    assert "=1+1 (too small)" in page
    assert "Who is in the data" in page
    assert AWKWARD[0] not in page
    assert "\\x01" not in page
