"""Datasets of OpenML (Vanschoren et al. 2013), which scikit-learn's client downloads once and keeps."""

import socket
import warnings
from dataclasses import replace
from http.client import HTTPException
from typing import Any
from urllib.error import HTTPError

from foldwise.datasets.bundled import Named
from foldwise.datasets.reading.cells import is_number
from foldwise.datasets.reading.column_names import tidy
from foldwise.datasets.reading.sheet import check_size, warning
from foldwise.errors import StudyError
from foldwise.settings.datasets import Request

PATIENCE_SECONDS = 60
PARSER = "liac-arff"
"""The faster `pandas` parser fails on classes that are named by numbers."""


def load_openml(request: Request) -> Named:
    """The dataset without the columns that OpenML marks as IDs or to be ignored, with its target and task."""
    from foldwise.datasets.reading.dataframes import sheet_of

    name = f"OpenML dataset {request.openml}"
    bunch = _fetched(request.openml, name)
    about, targets = bunch.details, [tidy(target) for target in bunch.target_names]
    sheet = sheet_of(_from_sparse(bunch, name) if bunch.frame is None else bunch.frame, name, "OpenML")
    if about.get("status", "active") != "active":
        sheet.findings.append(warning(f"OpenML lists this dataset as {about['status']}. Look for a newer version."))
    if len(targets) == 1:
        sheet = replace(sheet, target=targets[0])
        if request.target is None and request.task is None and is_number(sheet.columns[targets[0]]):
            request = request.model_copy(update={"task": "regression"})
    creators = about.get("creator", [])
    credit = [creators if isinstance(creators, str) else ", ".join(creators), f"{name} ({about['name']})"]
    return Named(sheet, request, "; ".join(filter(None, [*credit, about.get("licence")])) + ".")


def _fetched(number: int | None, name: str) -> Any:
    from sklearn.datasets import fetch_openml, get_data_home

    usual = socket.getdefaulttimeout()
    socket.setdefaulttimeout(PATIENCE_SECONDS)  # The client has no limit of its own, and a firewall may never answer.
    try:
        with warnings.catch_warnings(action="ignore"):
            return fetch_openml(data_id=number, n_retries=1, delay=0.2, parser=PARSER)
    except HTTPError as error:
        raise StudyError(f"OpenML answered '{error}' for dataset {number}. Check the number, or try later.") from error
    except (OSError, HTTPException) as error:
        raise StudyError(
            f"{name} is not in {get_data_home()} yet, and cannot be downloaded: {getattr(error, 'reason', error)}. Run "
            "`foldwise check` on the study once where there is a network, or download the file and give its `path`."
        ) from error
    except (ValueError, KeyError, EOFError) as error:
        raise StudyError(f"{name} cannot be loaded: {str(error).rstrip('.')}. Check the number.") from error
    finally:
        socket.setdefaulttimeout(usual)


def _from_sparse(bunch: Any, name: str) -> Any:
    import pandas as pd

    check_size(name, *bunch.data.shape)
    frame = pd.DataFrame(bunch.data.toarray(), columns=bunch.feature_names)
    for column, levels in bunch.categories.items():
        if column in frame:
            frame[column] = pd.Categorical.from_codes(frame[column].fillna(-1).astype(int), levels)
    if bunch.target is not None:
        for column, values in zip(bunch.target_names, bunch.target.reshape(len(frame), -1).T, strict=True):
            frame[column] = pd.Categorical(values) if values.dtype == object else values
    return frame
