"""Cache keys: hashes of settings, of files, and of the code and libraries that a result depends on."""

import hashlib
import json
import os
import re
import sys
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any

PACKAGE = Path(__file__).parents[1]
_IMPORT = re.compile(
    r"(?:^|[;:])[ \t]*(?:from[ \t]+([\w.]+)[ \t]+)?import[ \t]+(\([^)]*\)|(?:[\w., \t*]|\\\n)+)", re.MULTILINE
)
# Modules not named like their distribution. To find any other's, the file list of every installed package is read.
_DISTRIBUTIONS = {
    "PIL": ["pillow"],
    "arff": ["liac-arff"],
    "sklearn": ["scikit-learn"],
    "xgboost": ["xgboost", "xgboost-cpu"],
}
# These word messages, check types and find folders. No number depends on them.
_UNKEYED = ("foldwise.errors", "pydantic", "platformdirs", "filelock")


def key_of(*values: Any) -> str:
    """A hash of JSON values."""
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()[:24]


def file_digest(path: Path) -> str:
    status = path.stat()
    return _digest(path, status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)


@cache
def _digest(path: Path, *state: int) -> str:
    """A process reads a file once. No edit keeps its state, since the time of the last change cannot be set."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@cache
def code_key(*modules: str) -> str:
    """A hash of foldwise modules, of those they import in turn, and of the versions of the libraries they import."""
    return key_of({module: _read(module)[0] for module in imported_by(*modules)})


@cache
def package_key(package: str) -> str:
    """The `code_key` of every module of a foldwise package, and a hash of its other files."""
    folder = PACKAGE.parent.joinpath(*package.split("."))
    files = sorted(path for path in folder.rglob("*") if path.is_file() and "__pycache__" not in path.parts)
    modules = [
        ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts) for path in files if path.suffix == ".py"
    ]
    return key_of(code_key(*modules), [file_digest(path) for path in files if path.suffix != ".py"])


@cache
def imported_by(*modules: str) -> frozenset[str]:
    """The modules (or import strings), and the foldwise modules and libraries that they import, however indirectly."""
    seen: set[str] = set()
    waiting = [module.partition(":")[0] for module in modules]
    while waiting:
        if (module := waiting.pop()) not in seen and not module.startswith(_UNKEYED):
            seen.add(module)
            waiting.extend(_read(module)[1])
    return frozenset(seen)


@cache
def versions(module: str) -> dict[str, str]:
    """The installed distributions that provide a top-level module, with their versions."""
    found = {}
    for name in _DISTRIBUTIONS.get(module, [module]):
        with suppress(metadata.PackageNotFoundError):
            found[name] = metadata.version(name)
    return found or {name: metadata.version(name) for name in _providers().get(module, [])}


@cache
def _providers() -> Mapping[str, list[str]]:
    return metadata.packages_distributions()


@cache
def _read(module: str) -> tuple[Any, tuple[str, ...]]:
    """What identifies a module, and the modules that it imports."""
    top, *parts = module.split(".")
    if top != "foldwise":
        return versions(top), ()
    path = PACKAGE.joinpath(*parts).with_suffix(".py")
    if not path.is_file():
        return None, ()
    source = path.read_text(encoding="utf-8")
    ours = [name for name in imports_in(source) if name.startswith("foldwise.")]
    libraries = {name.partition(".")[0] for name in imports_in(source)} - {"foldwise", *sys.stdlib_module_names}
    if module.startswith("foldwise.store."):
        libraries = set()  # They give back what they were given, in any version.
    return key_of(source), (*filter(_is_module, ours), *libraries)


@cache
def _is_module(name: str) -> bool:
    return os.path.isfile(f"{PACKAGE.parent}/{name.replace('.', '/')}.py")  # noqa: PTH113 (a third of the time)


@cache
def imports_in(source: str) -> tuple[str, ...]:
    """What a source may import by absolute name: `from a import b` gives `a` and `a.b`.

    A pattern does it, since parsing all that a study depends on would add half a second to each process.
    """
    found: list[str] = []
    for parent, listed in _IMPORT.findall(source):
        items = re.sub(r"#.*|[()\\]", "", listed).split(",")
        names = [item.split()[0] for item in items if item.strip()]
        found += [parent, *(f"{parent}.{name}" for name in names)] if parent else names
    return tuple(name for name in found if not name.startswith("."))
