"""A folder in which to run the real command, with a small table and a model that logs its fits."""

import os
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
import pytest
import yaml

ROOT = Path(__file__).parents[2]
BIN = Path(sys.executable).parent

PROBE = '''
import ctypes, os, signal, time
from pathlib import Path

import numpy as np

from foldwise.learners.lda import Lda


class Probe:
    """LDA that logs each fit, and misbehaves while the file `broken` exists."""

    def __init__(self, fault=None, seconds=0.0, company=False):
        self.fault, self.seconds, self.company = fault, seconds, company

    def fit(self, table, sample, seed):
        started = time.time()
        fault = self.fault if Path("broken").exists() else None
        if fault == "raise":
            raise RuntimeError("the probe broke")
        if fault == "segfault":
            ctypes.string_at(0)
        if fault == "memory":
            np.ones(10**14)
        if fault == "killed":
            os.kill(os.getpid(), signal.SIGKILL)
        if fault == "hang":
            Path("hanging").touch()
            ctypes.PyDLL(None).sleep(300)  # holds the interpreter, as compiled code does
        if self.company:  # waits for a second worker, however slowly that starts
            Path(f"{os.getpid()}.worker").touch()
            while len(list(Path().glob("*.worker"))) < 2 and time.time() < started + 30:
                time.sleep(0.02)
        time.sleep(self.seconds)
        with open("fits.log", "a") as log:
            print(os.getpid(), started, time.time(), file=log)
        return Lda().fit(table, sample, seed)
'''


class Folder:
    def __init__(self, path):
        self.path = path
        self.env = dict(os.environ)
        # Drawing and a second worker double the cost of a small run, so only the tests of those ask for them.
        self.formats, self.cores = [], 1
        path.mkdir(parents=True, exist_ok=True)
        rng = np.random.default_rng(0)
        x = rng.normal(size=(90, 3)).round(3)
        outcome = np.where(x[:, 0] + rng.normal(size=90) > 0, "yes", "no")
        self.data = pd.DataFrame(x, columns=["a", "b", "c"]).assign(y=outcome)
        self.data.to_csv(path / "data.csv", index=False)
        (path / "probe.py").write_text(PROBE)

    def __truediv__(self, name):
        return self.path / name

    def write(self, name="study", **sections):
        study = {
            "datasets": {"data": {"path": "data.csv", "target": "y"}},
            "learners": ["lda"],
            "ensembles": [],
            "references": [],
            "resampling": {"cv": {"type": "kfold", "folds": 3}},
            "explain": False,
            "figures": {"formats": self.formats},
        }
        (self / f"{name}.yaml").write_text(yaml.safe_dump(study | sections, sort_keys=False))

    def start(self, *arguments, program="foldwise", **more):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        return subprocess.Popen([BIN / program, *arguments], cwd=self.path, env=self.env, **pipes | more)

    def command(self, *arguments, status=0, **more):
        process = self.start(*arguments, **more)
        out, err = process.communicate(timeout=400)
        assert process.returncode == status, out + err
        assert "Traceback (" not in out + err
        return out + err

    def run(self, *arguments, study="study.yaml", **more):
        return self.command("run", study, "--cores", str(self.cores), *arguments, **more)

    def blocks(self):
        """The time at which each stored block was written, by its name, which holds its key."""
        found = self.path.glob("results/**/*.*-*.parquet")
        return {path.name: path.stat().st_mtime_ns for path in found if path.read_bytes().startswith(b"PAR1")}

    def fitted_by(self, **more):
        """How many cells a run fits."""
        before = self.blocks()
        self.run(**more)
        return len({name.partition(".")[0] for name, _ in self.blocks().items() - before.items()})

    def table(self, name, study="study"):
        return pd.read_csv(self / f"reports/{study}/tables/{name}.csv", engine="python")

    def report(self, study="study"):
        """Every file of the report that does not hold times."""
        folder = self / "reports" / study
        files = (path for path in folder.rglob("*") if path.is_file() and not path.name.startswith("timings"))
        return {str(path.relative_to(folder)): path.read_bytes() for path in files}

    def processes(self):
        found = psutil.process_iter(["cwd", "status"])
        return [each for each in found if each.info["cwd"] == str(self.path) and each.info["status"] != "zombie"]

    @staticmethod
    def wait_for(condition, seconds=120):
        deadline = time.monotonic() + seconds
        while not condition():
            assert time.monotonic() < deadline
            time.sleep(0.02)


@pytest.fixture
def folder(tmp_path):
    return Folder(tmp_path / "a folder [1]")


@pytest.fixture
def other_folder(tmp_path):
    return Folder(tmp_path / "other")


@pytest.fixture
def root():
    return ROOT
