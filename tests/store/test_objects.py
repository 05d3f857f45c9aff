import subprocess
import sys
import threading

import pytest

from foldwise.errors import StudyError
from foldwise.store.objects import keep_object, load_object

SCRIPT = """
import dataclasses, functools
import numpy as np

SHIFT, WORDS = 1, {"a", "b", "c", "d"}

def helper(x, power=2):
    return np.log1p(x) ** power + SHIFT + len(WORDS)

@dataclasses.dataclass
class Base:
    size: int = 3

class Mine(Base):
    def fit(self, X, y):
        return super().__repr__(), [helper(x) for x in X], Mine

    @property
    def half(self):
        return self.size / 2

def scaled(by):
    return lambda x: x * by

made = Mine(5), scaled(7), functools.partial(helper, power=np.arange(3))
"""


@pytest.fixture(autouse=True)
def _in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def path_of(script):
    exec(script, namespace := {"__name__": "__main__"})
    return keep_object(namespace["made"])


def test_the_same_object_has_the_same_path_in_another_interpreter_and_at_another_line():
    script = (
        f"\n\n# a comment{SCRIPT}\nimport foldwise.store.objects as o\nprint(o.keep_object(made), o.keep_object(made))"
    )
    printed = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert printed.split() == [path_of(SCRIPT)] * 2


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Mine(5)", "Mine(6)"),
        ("SHIFT, WORDS = 1", "SHIFT, WORDS = 2"),
        ('"d"}', '"e"}'),
        ("log1p", "sqrt"),
        ("power=2", "power=3"),
        ("size / 2", "size / 3"),
        ("size: int = 3", "size: int = 4"),
        ("scaled(7)", "scaled(8)"),
        ("x * by", "x + by"),
        ("arange(3)", "arange(1, 4)"),
    ],
)
def test_any_change_to_what_it_does_changes_the_path(old, new):
    assert path_of(SCRIPT.replace(old, new)) != path_of(SCRIPT)


def test_an_edit_to_a_file_that_it_imports_changes_the_path(tmp_path):
    script, paths = "def made():\n    import my_formulas\n    return my_formulas.RATE", set()
    for rate in (1, 2):
        (tmp_path / "my_formulas.py").write_text(f"RATE = {rate}")
        paths.add(path_of(script))
    assert len(paths) == 2


def test_it_comes_back_as_it_was():
    mine, scale, _ = load_object(path_of(SCRIPT))
    assert (mine.half, scale(2), mine.fit([0], None)[1]) == (2.5, 14, [5])


def test_what_cannot_be_sent_or_is_gone_is_a_clear_error():
    with pytest.raises(StudyError, match="cannot be sent"):
        keep_object([threading.Lock()])
    with pytest.raises(StudyError, match="the SVC was an object of a Python session"):
        load_object("foldwise_live.k0.SVC")
