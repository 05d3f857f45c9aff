"""Reading a study from its file."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from foldwise.errors import StudyError
from foldwise.settings import limits, yaml_text
from foldwise.settings.study import Study, parse_study

SUFFIXES = (".yaml", ".yml", ".json")


def load_study(path: Path | str, overrides: Mapping[str, Any] | None = None) -> Study:
    """The validated study. `overrides` replace top-level keys."""
    path = Path(path)
    try:
        with path.open("rb") as file:
            content = file.read(limits.STUDY_BYTES + 1)
    except OSError as error:
        raise StudyError(f"{path}: cannot read the study file: {error.strerror}.") from None
    if len(content) > limits.STUDY_BYTES:
        raise StudyError(
            f"{path} is past the limit of {limits.STUDY_BYTES:,} bytes for a study file. "
            "Name many data files by one pattern, such as `path: data/*.csv`."
        )
    document = yaml_text.parse(content, str(path))
    if overrides and isinstance(document, dict):
        document |= overrides
    return parse_study(document, path.absolute().parent, path.stem, str(path))
