"""Whose the files in a report's folder are. A report replaces only what its own `provenance.json` lists."""

import json
import os
import sys
from collections.abc import Collection, Iterable
from contextlib import suppress
from itertools import count
from pathlib import Path, PurePosixPath
from typing import Any

from foldwise.errors import StudyError, printable
from foldwise.store.files import is_partial, link, write_atomically

PAGE, PROVENANCE = "index.html", "provenance.json"
SCRATCH = "foldwise-frames-"
"""Begins the name of a folder that holds a script's data frames for the time of one call."""
_WAY_OUT = "Move it, or give this report another name, with `name:` or --name."


def lasting_name(path: str | Path) -> str:
    """A file as a report names its source: from the working directory, or not at all if it is soon gone."""
    return "" if any(part.startswith(SCRATCH) for part in Path(path).parts) else os.path.relpath(Path(path).resolve())


def provenance_of(folder: Path) -> dict[str, Any]:
    """Empty unless foldwise wrote one."""
    with suppress(OSError, ValueError, KeyError, TypeError):
        record = json.loads((folder / PROVENANCE).read_bytes())
        paths = list(map(PurePosixPath, record["files"]))
        if "versions" in record and not any(path.is_absolute() or ".." in path.parts for path in paths):
            return record
    return {}


def published_files(folder: Path) -> list[str]:
    """What the last report wrote in the folder, as opposed to what the user or an unfinished write left there."""
    return [PROVENANCE, PAGE, *record["files"]] if (record := provenance_of(folder)) else []


def check_free(folder: Path, names: Iterable[str]) -> None:
    """Refuse to write these files where one of them is there, and is not the report's."""
    for name in sorted(set(names).difference(published_files(folder))):
        if (path := folder / name).exists() or path.is_symlink():
            raise StudyError(
                f"the report would replace {printable(str(path))}, which foldwise did not write. {_WAY_OUT}"
            )


def make_room(folder: Path, source: str, inputs: Iterable[Path], known: Collection[str] = ()) -> None:
    """Make sure, before any work, that writing the report of `source` loses nothing.

    `inputs` are the files that it is made from. `known` are the report's files as the cache remembers them.
    """
    if known and not provenance_of(folder):
        record = {"source": source, "versions": {}, "files": sorted(set(known) - {PAGE, PROVENANCE})}
        write_atomically(folder / PROVENANCE, json.dumps(record).encode())
    own = published_files(folder)
    likely = (path for pattern in ("*.html", "methods.*", "tables/*", "figures/*") for path in folder.glob(pattern))
    if not own:
        check_free(folder, [PROVENANCE, *(str(path.relative_to(folder)) for path in likely if not is_partial(path))])
    replaced = {(folder / name).resolve() for name in own}
    for path in inputs:
        if path.resolve() in replaced:
            raise StudyError(f"the report would replace {printable(str(path))}, which it is made from. {_WAY_OUT}")
    if (earlier := provenance_of(folder).get("source")) and earlier != source:
        _move_aside(folder, earlier)


def _move_aside(folder: Path, source: str) -> None:
    """Another study has the same name. Its report gets a numbered folder, so that the latest is where scripts look."""
    numbered = (folder.with_name(f"{folder.name}-{number}") for number in count(2))
    aside = next(each for each in numbered if not each.exists() or provenance_of(each).get("source") == source)
    names = [name for name in published_files(folder) if (folder / name).is_file()]
    check_free(aside, names)
    for name in set(published_files(aside)).difference(names):
        (aside / name).unlink(missing_ok=True)
    for name in names:
        link(folder / name, aside / name)
    for name in reversed(names):  # The list of files goes last, so that it covers all that is left.
        (folder / name).unlink()
    print(printable(f"{folder} held the report of {source}, which is now in {aside}."), file=sys.stderr, flush=True)
