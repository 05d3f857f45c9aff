"""Cache keys: hashes of settings, of files, and of the code and libraries that a result depends on."""

import hashlib
import json
import re
import sys
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any

PACKAGE = Path(__file__).parents[1]
_IMPORT = re.compile(r"^\s*(?:from\s+([\w.]+)\s+import\s+(?:\(([^)]*)\)|(.*))|import\s+([\w.]+))", re.MULTILINE)
# Modules not named like their distribution. To find any other's, the file list of every installed package is read.
_DISTRIBUTIONS = {
    "PIL": ["pillow"],
    "arff": ["liac-arff"],
    "sklearn": ["scikit-learn"],
    "xgboost": ["xgboost", "xgboost-cpu"],
}
# Settings reach a key by value, so the code that declares them stays out.
_UNKEYED = ("foldwise.settings", "foldwise.errors", "pydantic", "platformdirs", "filelock")


def key_of(*values: Any) -> str:
    """A hash of JSON values."""
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()[:24]


def file_digest(path: Path) -> str:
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
    return key_of(source), tuple(_imports(source))


def _imports(source: str) -> Iterator[str]:
    for parent, bracketed, listed, plain in _IMPORT.findall(source):
        top = (parent or plain).partition(".")[0]
        if top == "foldwise":
            yield parent or plain
            if PACKAGE.joinpath(*parent.split(".")[1:]).is_dir():
                yield from (f"{parent}.{name}" for name in re.findall(r"\w+", bracketed or listed))
        elif top not in sys.stdlib_module_names:
            yield top
