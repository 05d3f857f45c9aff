"""Letting a worker import the files beside a study."""

import sys
from contextlib import suppress
from functools import cache
from importlib.util import cache_from_source
from pathlib import Path

from foldwise.store.user_code import user_code


@cache
def admit(import_path: str, folder: str) -> str:
    """Make the path importable, and return the hash of the code that this process will run for it."""
    if folder not in sys.path:
        sys.path.append(folder)
    digest, sources = user_code(import_path, Path(folder))
    # Python trusts bytecode whose source has the same size and second, so a quick edit would run the old code.
    sys.dont_write_bytecode = True
    for source in sources:
        with suppress(OSError):
            Path(cache_from_source(str(source))).unlink()
    return digest
