import os
import shutil
import subprocess
import sys
from pathlib import Path

import foldwise

COMPILE = """
import numba
from foldwise.trees.kernels.weakest_link import _collapse
print(len(_collapse.stats.cache_misses), numba.config.CACHE_DIR)
"""


def start(code, **variables):
    environment = os.environ | {name: str(value) for name, value in variables.items()}
    return subprocess.Popen([sys.executable, "-c", code], env=environment, stdout=subprocess.PIPE, text=True)


def test_two_processes_compile_once_and_a_half_written_cache_heals(tmp_path):
    both = [start(COMPILE, NUMBA_CACHE_DIR=tmp_path) for _ in range(2)]
    assert sorted(process.communicate()[0] for process in both) == [f"0 {tmp_path}\n", f"1 {tmp_path}\n"]
    for written_last in [*tmp_path.rglob("*.nbc"), *tmp_path.rglob("*.done")]:
        written_last.unlink()
    assert start(COMPILE, NUMBA_CACHE_DIR=tmp_path).communicate()[0] == f"1 {tmp_path}\n"


def test_an_edit_to_any_kernel_source_names_another_folder(tmp_path):
    shutil.copytree(
        Path(foldwise.__file__).parent / "trees/kernels",
        tmp_path / "kernels",
        ignore=shutil.ignore_patterns("__pycache__"),
    )
    code = "from kernels.location import cache_folder; print(cache_folder())"
    before = start(code, PYTHONPATH=tmp_path).communicate()[0]
    with (tmp_path / "kernels" / "machine.py").open("a") as source:
        source.write("\n")
    assert start(code, PYTHONPATH=tmp_path).communicate()[0] not in ("", before)


def test_a_cache_folder_that_cannot_be_made_is_explained(tmp_path):
    (tmp_path / "file").touch()
    code = "try: import foldwise.trees.kernels.weakest_link\nexcept ValueError as error: print(error)"
    assert "Set NUMBA_CACHE_DIR" in start(code, NUMBA_CACHE_DIR=tmp_path / "file").communicate()[0]


def test_a_warm_cache_serves_although_it_cannot_be_written_to(tmp_path):
    assert start(COMPILE, NUMBA_CACHE_DIR=tmp_path).communicate()[0] == f"1 {tmp_path}\n"
    # Permissions do not bind root, so the folder is made to refuse every write from within.
    read_only = f"""
import os, sys
os.access = lambda path, mode: False
def refuse(event, arguments):
    if event == "open" and str(arguments[0]).startswith({str(tmp_path)!r}) and arguments[2] & (os.O_WRONLY | os.O_RDWR):
        raise PermissionError(arguments[0])
sys.addaudithook(refuse)
"""
    assert start(read_only + COMPILE, NUMBA_CACHE_DIR=tmp_path).communicate()[0] == f"0 {tmp_path}\n"
