"""The part of a cache key that covers a model named by import path."""

import sys
import sysconfig
from importlib.machinery import PathFinder
from pathlib import Path
from typing import Any

from foldwise.settings.models import KINDS
from foldwise.store.keys import code_key, file_digest, imports_in, key_of, versions

# As it was before any model could add to it.
_SEARCH_PATH = list(sys.path)
_INSTALLED = tuple(sysconfig.get_path(place) for place in ("stdlib", "platstdlib", "purelib", "platlib"))


def user_code(import_path: str, folder: Path) -> tuple[str, list[Path]]:
    """A hash of what the path's module is made of, and the source files among that.

    An installed package counts by its version. Anything else that Python would find, such as a file beside the
    study or an editable install, counts by its source, and so do the modules that it imports.
    """
    identities: dict[str, Any] = {}
    sources: list[Path] = []
    waiting = [import_path]
    while waiting:
        module = waiting.pop()
        top = module.partition(".")[0]
        if module in ("foldwise", "foldwise.estimator"):  # through which any built-in model may be made
            identities[module] = code_key(
                "foldwise.models.estimator", *(kind.implementation for kind in KINDS.values())
            )
        elif top == "foldwise":
            identities[module] = code_key(module)
        elif top not in identities and top not in sys.stdlib_module_names:
            files = _source_files(top, folder)
            identities[top] = [file_digest(file) for file in files] if files else versions(top)
            sources += files
            waiting += [name for file in files for name in imports_in(file.read_text(errors="replace"))]
    return key_of(identities), sources


def _source_files(top: str, folder: Path) -> list[Path]:
    """The module's files, or none where it is installed or absent. The study's folder is searched last."""
    found = (finder.find_spec(top, _SEARCH_PATH if finder is PathFinder else None) for finder in sys.meta_path)
    if (spec := next(filter(None, found), None) or PathFinder.find_spec(top, [str(folder)])) is None:
        return []
    places = [Path(place) for place in spec.submodule_search_locations or [spec.origin or ""]]
    if any(is_installed(place) for place in places):
        return []
    return sorted(file for place in places for file in (place.rglob("*.py") if place.is_dir() else [place]))


def is_installed(place: Path) -> bool:
    """Whether the file came with Python or with a package, and so counts by a version."""
    return not {"site-packages", "dist-packages"}.isdisjoint(place.parts) or any(map(place.is_relative_to, _INSTALLED))
