"""Running a model that is named by import path, and noting every file that it reads.

A cell's key covers the imports that its source spells out. What else the model reads, such as a module found by
`importlib` or a file of weights, shows only as it runs. Those files become the conditions of its blocks.
"""

import os
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from foldwise.settings.imports import Inspection
from foldwise.settings.models import KINDS, import_paths, kind_of
from foldwise.store import layout
from foldwise.store.keys import PACKAGE, file_digest
from foldwise.store.user_code import is_installed, user_code

_QUOTED = re.compile(r"""(?=["']([^"'\n]{1,255})["'])""")
_IMPORTS_BY_ITSELF = re.compile(r"importlib|__import__|runpy|resolve_name|sys\.path|pickle|joblib")
_SYSTEM = ("/proc/", "/sys/", "/dev/", "/etc/", "/usr/lib/", "/usr/share/")
_COMPILED = (".nbi", ".nbc")


@dataclass
class _Opened:
    """What models have opened in this process."""

    watching: bool = False
    read: dict[Path, str] = field(default_factory=dict)
    """Each file's hash when it was first read."""
    read_lately: set[Path] = field(default_factory=set)
    written: set[Path] = field(default_factory=set)
    sources: set[Path] = field(default_factory=set)
    """The files that some model's key covers."""

    def note(self, event: str, arguments: tuple[Any, ...]) -> None:
        """Python's audit hook."""
        if event == "open" and self.watching and not isinstance(arguments[0], int):
            path = Path(os.fsdecode(arguments[0])).absolute()
            if arguments[2] & os.O_WRONLY or (arguments[2] & os.O_RDWR and arguments[2] & os.O_CREAT):
                self.written.add(path)
            elif path.parent.name == "__pycache__" and path.suffix == ".pyc" and _is_users(path):
                # Python trusts bytecode whose source has the same size and second. Without it, it reads the source.
                raise FileNotFoundError(path)
            else:
                self.add(path)

    def add(self, path: Path) -> None:
        watching, self.watching = self.watching, False
        with suppress(OSError, ValueError):
            if _is_users(path) and path.is_file():
                self.read.setdefault(path, file_digest(path))
                self.read_lately.add(path)
        self.watching = watching


@cache
def _opened() -> _Opened:
    opened = _Opened()
    sys.addaudithook(opened.note)
    return opened


@cache
def admit(import_path: str, folder: Path) -> tuple[str, list[Path]]:
    """Make the path importable. Returns the hash of the code that this process will run for it, and its sources."""
    if str(folder) not in sys.path:
        sys.path.append(str(folder))
    sys.dont_write_bytecode = True
    return user_code(import_path, folder)


@contextmanager
def watched(paths: Iterable[str], settings: str, folder: Path) -> Iterator[dict[str, str]]:
    """Run a model of these import paths. At the end, the result holds the hash of each file that it may depend on."""
    conditions: dict[str, str] = {}
    if not (admitted := [admit(path, folder) for path in paths]):
        yield conditions
        return
    opened, sources = _opened(), {source for _, found in admitted for source in found}
    opened.sources |= sources
    opened.read_lately.clear()
    texts = {source: source.read_text(errors="replace") for source in sources}
    # Compiled libraries open files behind Python's back, so a file that the model merely names counts too.
    for source, text in (*texts.items(), (folder / "study", settings)):
        for name in set(_QUOTED.findall(text)):
            for base in {Path.cwd(), folder, source.parent}:
                opened.add(base / name)
    opened.watching = True
    try:
        yield conditions
    finally:
        opened.watching = False
    # A local module is loaded once, and may keep what it read while another model ran.
    files = set(opened.read) if sources else set(opened.read_lately)
    files -= sources if any(map(_IMPORTS_BY_ITSELF.search, texts.values())) else opened.sources
    for path in filter(Path.exists, files - opened.written):
        # Relative, so that a folder can move, and so that a study in another folder is held to its own files.
        is_near = path.is_relative_to(folder) or path.is_relative_to(Path.cwd())
        conditions[os.path.relpath(path.resolve(), folder.resolve()) if is_near else str(path)] = opened.read[path]


def check_model(type_name: str, params: dict[str, Any], folder: Path) -> Inspection:
    """What a model with `params` can do and needs."""
    if type_name in KINDS:
        resolve_name(f"{KINDS[type_name].implementation.partition(':')[0]}:check")(params)
        return Inspection(tasks=KINDS[type_name].tasks)
    with watched(import_paths(type_name, params), "", folder):
        return resolve_name(f"{kind_of(type_name).implementation.partition(':')[0]}:check")(type_name, params)


def _is_users(path: Path) -> bool:
    ours = path.is_relative_to(PACKAGE) or path.is_relative_to(layout.CACHE.absolute())
    return not (ours or is_installed(path) or str(path).startswith(_SYSTEM) or path.suffix in _COMPILED)
