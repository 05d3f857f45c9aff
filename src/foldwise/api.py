"""Studies from a script or a notebook."""

import json
import signal
import subprocess
import sys
import warnings
from collections.abc import Mapping, Sequence
from os import PathLike, fspath
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp
from typing import Any

import numpy as np
import pandas as pd

from foldwise.datasets.reading.dataframes import write_frame
from foldwise.errors import StudyError
from foldwise.jobs.live_objects import without_objects
from foldwise.store.columnar import read_frames
from foldwise.store.report_files import SCRATCH


class Tables(dict[str, pd.DataFrame]):
    """The report's tables by name, as in `tables["estimates"]` or `tables.estimates`."""

    report: Path
    """The report's page."""
    _answer: str = ""

    def __getattr__(self, name: str) -> pd.DataFrame:
        if name not in self:
            raise AttributeError(f"no table is called {name!r}")
        return self[name]

    def __repr__(self) -> str:
        return f"<foldwise tables: {', '.join(name for name, frame in self.items() if len(frame))}>"

    def _repr_html_(self) -> str:
        """A notebook shows the answer."""
        return self._answer


def run(
    study: str | PathLike[str] | Mapping[str, Any] | pd.DataFrame | np.ndarray,
    *,
    cores: int | None = None,
    profile: str | None = None,
    flags: Sequence[str] = (),
    **settings: Any,
) -> Tables:
    """Run a study in the working directory, as `foldwise run` does, and return the report's tables.

    `study` is a study file, a dict of the same shape (where a dataset's `path` and `test` may be DataFrames), or one
    table: a data file, a DataFrame or an array, with `target=`, any other setting of a dataset, and any section such as
    `learners=`. Top-level settings such as `name=` and `seed=` go with any of them. A model may be an estimator, a
    scheme a splitter, and a target its values. Raises `StudyError` on a bad study, and warns where cells failed.
    """
    if cores is not None and cores < 1:
        raise StudyError(f"cores: found {cores}, but it should be at least 1.")
    with TemporaryDirectory(prefix=SCRATCH) as scratch:
        order, answer = Path(scratch, "order.json"), Path(scratch, "answer.json")
        arguments = [*without_objects(study, settings), cores, [profile] if profile else [], list(flags)]
        order.write_text(json.dumps(arguments, default=lambda value: _plain(value, scratch)))
        # Snakemake wants the main thread, its signals and its event loop, which a notebook has taken.
        with subprocess.Popen([sys.executable, "-P", "-m", "foldwise.jobs.launch", order, answer]) as process:
            try:
                process.wait()
            except KeyboardInterrupt:
                process.send_signal(signal.SIGINT)
                raise
        outcome = json.loads(answer.read_text()) if answer.exists() else {}
    if "error" in outcome:
        raise StudyError(outcome["error"])
    if "tables" not in outcome:
        raise RuntimeError("the run ended without a report; its messages say why")
    tables = _tables(read_frames(Path(outcome["tables"])), Path(outcome["report"]))
    if failed := int((tables["problems"]["kind"] == "failed").sum()):
        warnings.warn(f"{failed} cells failed; see the `problems` table", stacklevel=2)
    return tables


def compare(predictions: str | PathLike[str] | pd.DataFrame, **options: Any) -> Tables:
    """Write the report from predictions made elsewhere, with the options of `foldwise compare`."""
    from foldwise.jobs.compare import compare_file

    with TemporaryDirectory(prefix=SCRATCH) as scratch:
        return _tables(*compare_file(Path(_plain(predictions, scratch, "predictions")), options))


def _tables(frames: Mapping[str, pd.DataFrame], report: Path) -> Tables:
    from foldwise.report.publish import ANSWER
    from foldwise.report.results import LONG, PANELS, long_pieces

    tables = Tables(frames)
    if PANELS in frames:
        for name in LONG:
            tables[name] = pd.concat(list(long_pieces(frames, name)) or [frames[name]], ignore_index=True)
        del tables[PANELS]
    tables.report = report
    tables._answer = report.with_name(ANSWER).read_text(encoding="utf-8")
    return tables


def _plain(value: Any, scratch: str, stem: str = "data") -> Any:
    """The JSON value that stands for a Python object in a study."""
    if isinstance(value, pd.DataFrame):
        path = Path(mkdtemp(dir=scratch), f"{stem}.parquet")
        write_frame(value, path)
        return str(path)
    if isinstance(value, str | PathLike):
        return fspath(value)
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, range):
        return list(value)
    if hasattr(value, "tolist"):
        return value.tolist()
    raise StudyError(f"a study holds objects only as models and splitters, but this one holds {value!r} elsewhere.")
