"""The part of a cache key that covers a model named by import path."""

import ast
import sys
import sysconfig
from collections.abc import Iterator
from contextlib import suppress
from importlib.machinery import PathFinder
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from foldwise.settings.models import KINDS
from foldwise.store.keys import code_key, file_digest, key_of, versions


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
            waiting += [name for file in files for name in _imports(file)]
    return key_of(identities), sources


def _source_files(top: str, folder: Path) -> list[Path]:
    """The module's files, or none where it is installed or absent. The study's folder is searched last."""
    spec = (None if top in sys.modules else find_spec(top)) or PathFinder.find_spec(top, [*sys.path, str(folder)])
    if spec is None:
        return []
    places = [Path(place) for place in spec.submodule_search_locations or [spec.origin or ""]]
    if any(_is_installed(place) for place in places):
        return []
    return sorted(file for place in places for file in (place.rglob("*.py") if place.is_dir() else [place]))


def _is_installed(place: Path) -> bool:
    return place.parent.name in ("site-packages", "dist-packages") or place.is_relative_to(
        sysconfig.get_path("purelib")
    )


def _imports(file: Path) -> Iterator[str]:
    with suppress(SyntaxError, ValueError):  # importing the file reports these, with their line
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
                yield from (node.module, *(f"{node.module}.{alias.name}" for alias in node.names))
