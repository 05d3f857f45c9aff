"""Where the compiled kernels are kept."""

import os
import shutil
import sys
from functools import cache
from hashlib import blake2b
from importlib.metadata import version
from pathlib import Path

from platformdirs import user_cache_path


@cache
def _build() -> str:
    """A hash of all the sources, since numba's own cache misses an edit to a callee in another file."""
    sources = Path(__file__).resolve().parent
    digest = blake2b(repr((str(sources), sys.version, version("numba"))).encode(), digest_size=10)
    for source in sorted(sources.glob("*.py")):
        digest.update(source.read_bytes())
    return digest.hexdigest()


def cache_folder() -> Path:
    parent = os.environ.get("NUMBA_CACHE_DIR") or user_cache_path("foldwise", appauthor=False)
    return Path(parent) / f"kernels-{_build()}"


def copy_files(source: Path, target: Path) -> None:
    """Without their permissions, so that the copy of a read-only cache can be written to."""
    for path in filter(Path.is_file, source.rglob("*")):
        (copy := target / path.relative_to(source)).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, copy)
