"""The datasets that load by name."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from foldwise.datasets.generators import GENERATORS
from foldwise.datasets.reading.cells import from_values
from foldwise.datasets.reading.parquet import read_parquet
from foldwise.datasets.reading.sheet import Sheet, check_size
from foldwise.errors import StudyError, suggest
from foldwise.records.arrays import Floats
from foldwise.records.seeds import generator
from foldwise.settings.datasets import Request

TABLES = Path(__file__).parent / "tables"
TARGET = "class"
GENERATED_ROWS, GENERATED_TEST_ROWS = 300, 3000

UCI_DONORS = {
    "breast_w": "William Wolberg and Olvi Mangasarian, University of Wisconsin",
    "german_credit": "Hans Hofmann, University of Hamburg",
    "glass": "B. German, Home Office Forensic Science Service, and Vina Spiehler",
    "house_votes": "Jeff Schlimmer, from the Congressional Quarterly Almanac",
    "ionosphere": "Vince Sigillito, Johns Hopkins University",
    "letter": "David Slate",
    "segment": "Carla Brodley and the Vision Group, University of Massachusetts",
    "sonar": "Terry Sejnowski and R. Paul Gorman",
    "soybean": "R. S. Michalski, R. L. Chilausky, Ming Tan and Jeff Schlimmer",
    "spambase": "Mark Hopkins, Erik Reeber, George Forman and Jaap Suermondt, Hewlett-Packard Labs",
    "vehicle": "Pete Mowforth, Barry Shepherd and J. P. Siebert, Turing Institute, Glasgow",
    "vowel": "David Deterding, Mahesan Niranjan and Tony Robinson",
}
SCIKIT_LEARN_CREDITS = {
    "diabetes": "Efron, Hastie, Johnstone and Tibshirani (2004)",
    "digits": "E. Alpaydin and C. Kaynak; UCI Machine Learning Repository, CC BY 4.0",
    "iris": "R. A. Fisher; UCI Machine Learning Repository, CC BY 4.0",
    "wine": "M. Forina and Stefan Aeberhard; UCI Machine Learning Repository, CC BY 4.0",
}
NATURAL_GROUPS = {"breast_w": "Id", "vowel": "speaker"}


@dataclass(frozen=True)
class Named:
    sheet: Sheet
    request: Request
    """With the set's own defaults."""
    credit: str


def load_named(request: Request) -> Named:
    name = request.type or ""
    if name in GENERATORS:
        return _generated(name, request)
    if name in SCIKIT_LEARN_CREDITS:
        return Named(_from_scikit_learn(name), request, f"{SCIKIT_LEARN_CREDITS[name]}; as shipped with scikit-learn.")
    if name not in UCI_DONORS:
        known = sorted([*UCI_DONORS, *SCIKIT_LEARN_CREDITS, *GENERATORS])
        raise StudyError(f"There is no bundled dataset '{name}', and it has no `path`. {suggest(name, known)}")
    sheet = replace(read_parquet(TABLES / f"{name}.parquet", name), format="bundled", target=TARGET)
    if group := NATURAL_GROUPS.get(name):
        request = request.model_copy(update={"group": request.group or group, "drop": (*request.drop, group)})
    return Named(sheet, request, f"{UCI_DONORS[name]}; UCI Machine Learning Repository, CC BY 4.0.")


def _generated(name: str, request: Request) -> Named:
    test_rows = GENERATED_TEST_ROWS if request.test_rows is None else request.test_rows
    sizes = {"training": request.rows or GENERATED_ROWS, "test": test_rows}
    width = GENERATORS[name](1, generator(0))[0].shape[1]
    check_size(name, sum(sizes.values()), width + 1)
    parts = [GENERATORS[name](rows, generator(request.seed, name, request.draw, part)) for part, rows in sizes.items()]
    x, y = (np.concatenate(arrays) for arrays in zip(*parts, strict=True))
    sheet = _from_arrays(name, "generated", x, [f"x{j + 1}" for j in range(width)], TARGET, (y + 1).astype(str))
    source = "Breiman, Friedman, Olshen and Stone (1984)" if name == "waveform" else "Breiman (1996)"
    return Named(sheet, request.model_copy(update={"test_rows": test_rows}), f"Generated as defined by {source}.")


def _from_scikit_learn(name: str) -> Sheet:
    from sklearn import datasets

    if name == "diabetes":  # Its default form is scaled on all rows.
        bunch = datasets.load_diabetes(scaled=False)
        return _from_arrays(name, "bundled", bunch.data, bunch.feature_names, "progression", bunch.target)
    bunch = getattr(datasets, f"load_{name}")()
    labels = bunch.target_names.astype(str)[bunch.target]
    return _from_arrays(name, "bundled", bunch.data, bunch.feature_names, TARGET, labels)


def _from_arrays(name: str, format: str, x: Floats, features: list[str], target: str, y: np.ndarray) -> Sheet:
    columns = {feature: from_values(values) for feature, values in zip(features, x.T, strict=True)}
    columns[target] = from_values(y).dictionary_encode() if y.dtype.kind == "U" else from_values(y)
    return Sheet(name, format, columns, target=target)
