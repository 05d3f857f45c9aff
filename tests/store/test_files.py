import json

import pytest

from foldwise.store.files import DamagedFile, is_whole, read_json, read_sealed, write_json, write_sealed
from foldwise.store.keys import imported_by, imports_in


def test_every_truncation_and_every_flipped_byte_is_noticed(tmp_path):
    path = tmp_path / "file"
    write_sealed(path, b"some content")
    whole = path.read_bytes()
    assert is_whole(path)
    assert read_sealed(path) == b"some content"
    for index in range(len(whole)):
        path.write_bytes(whole[:index])
        assert not is_whole(path)
        path.write_bytes(whole[:index] + bytes([whole[index] ^ 1]) + whole[index + 1 :])
        with pytest.raises(DamagedFile):
            read_sealed(path)


def test_a_models_key_covers_what_it_imports_and_no_report_code():
    modules = imported_by("foldwise.jobs.fit_block", "foldwise.ensembles.bagging:forest")
    assert {
        "foldwise.trees.kernels.growing",
        "foldwise.store.columnar",
        "foldwise.settings.measures",
        "numba",
        "numpy",
    } <= modules
    assert not [
        module
        for module in modules
        if module.startswith(("foldwise.report", "foldwise.statistics", "xgboost", "pyarrow"))
    ]


def test_a_sealed_json_file_is_plain_json_whatever_text_it_holds(tmp_path):
    value = {"name": "foldwise" + "0" * 24}
    write_json(tmp_path / "file", value, {"weights.txt": "abc"})
    assert json.loads((tmp_path / "file").read_text())["value"] == read_json(tmp_path / "file") == value


def test_the_scanner_finds_each_spelling_of_an_import():
    source = """
import a, b.c as d
from e.f import (g,  # a comment
    h as i)
from . import j
try: import k
except ImportError: pass
def later():
    x = 1; from l import m, \\
        n
"""
    assert set(imports_in(source)) == {"a", "b.c", "e.f", "e.f.g", "e.f.h", "k", "l", "l.m", "l.n"}
