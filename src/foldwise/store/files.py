"""Files that are whole or absent, and cache files that show when they are damaged or no longer hold.

A cache file holds a seal: its length, its checksum, and the conditions under which it stays valid. The seal is plain
text, so it fits where each format has room for a note, and other programs open the file as usual.
"""

import json
import mmap
import os
import re
import shutil
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any
from uuid import uuid4

from foldwise.errors import CannotWrite

Conditions = Mapping[str, str]
"""Files outside the cache that a result was made from, each with its hash."""
UNMET: Conditions = {"": "a failure"}
"""The conditions of a failure's note, and of all that is made from one. They last for the run that wrote them."""

PARTIAL = ".partial"
_MARK = b"foldwise"
_SEAL = re.compile(_MARK + rb"(?P<length>[0-9a-f]{16})(?P<checksum>[0-9a-f]{8})(?P<conditions>[0-9a-f]*)")


class DamagedFile(Exception):
    """A cache file did not match its seal. It has been removed, so that the next run makes it again."""


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A temporary name to write to. The file gets its own name once it is whole."""
    partial = path.with_name(f".{uuid4().hex}{PARTIAL}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        yield partial
        partial.replace(path)
    except OSError as error:
        reason = os.strerror(error.errno) if error.errno else str(error)
        raise CannotWrite(f"cannot write in {path.parent}: {reason}") from error
    finally:
        with suppress(OSError):
            partial.unlink()


def write_atomically(path: Path, content: bytes) -> None:
    with replacing(path) as partial:
        partial.write_bytes(content)


def link(source: Path, path: Path) -> None:
    """Give a file a second name, or a copy where the disk has no hard links."""
    with replacing(path) as partial:
        try:
            partial.hardlink_to(source)
        except OSError:
            shutil.copy2(source, partial)


def is_partial(path: Path) -> bool:
    """Whether the file is named as `replacing` names one until it is whole."""
    return re.fullmatch(rf"\.[0-9a-f]{{32}}{re.escape(PARTIAL)}", path.name) is not None


def blank_seal(conditions: Conditions | None = None) -> str:
    """The text that `sealing` fills in. Nothing that a user wrote may follow it in the file."""
    return _MARK.decode() + "0" * 24 + (json.dumps(conditions, sort_keys=True).encode().hex() if conditions else "")


@contextmanager
def sealing(path: Path) -> Iterator[Path]:
    """As `replacing`, for a file that is written with a `blank_seal` in it."""
    with replacing(path) as partial:
        yield partial
        with _mapped(partial) as content, partial.open("r+b") as file:
            file.seek(start := content.rfind(_MARK) + len(_MARK))
            file.write(b"%016x%08x" % (len(content), _checksum(content, start)))


def conditions_of(path: Path, thorough: bool = False) -> Conditions | None:
    """Those of a sealed file, or None where it is absent or cut short. Only a `thorough` look finds all damage."""
    with suppress(OSError, ValueError), _mapped(path) as content:
        seal = _SEAL.match(content[max(content.rfind(_MARK), 0) :])
        if seal is None or int(seal["length"], 16) != len(content):
            return None
        if thorough and int(seal["checksum"], 16) != _checksum(content, content.rfind(_MARK) + len(_MARK)):
            return None
        return json.loads(bytes.fromhex(seal["conditions"].decode()) or "{}")
    return None


def inherited(paths: Iterable[Path]) -> Conditions:
    """The conditions of what is made from these files."""
    every = (UNMET if (own := conditions_of(path)) is None else own for path in paths)
    return {file: digest for conditions in every for file, digest in conditions.items()}


def is_whole(path: Path) -> bool:
    return conditions_of(path) is not None


def is_intact(path: Path) -> bool:
    return conditions_of(path, thorough=True) is not None


def check_intact(path: Path) -> None:
    if not is_intact(path):
        path.unlink()
        raise DamagedFile(f"{path} was damaged")


def write_sealed(path: Path, content: bytes) -> None:
    with sealing(path) as partial:
        partial.write_bytes(content + blank_seal().encode())


def read_sealed(path: Path) -> bytes:
    check_intact(path)
    return path.read_bytes()[: -len(blank_seal())]


def write_json(path: Path, value: Any, conditions: Conditions | None = None) -> None:
    with sealing(path) as partial:
        partial.write_text(json.dumps({"value": value, "seal": blank_seal(conditions)}))


def read_json(path: Path, sure: bool = False) -> Any:
    """The value in a sealed JSON file. One that is absent or damaged gives None, or raises if the caller is `sure`."""
    if sure:
        check_intact(path)
    return json.loads(path.read_bytes()).get("value") if sure or is_intact(path) else None


def write_failure(path: Path, reason: str) -> None:
    """Leave a note in place of a result, so that the rest of the run can go on."""
    with sealing(path) as partial:
        partial.write_text(json.dumps({"failed": reason, "seal": blank_seal(UNMET)}))


def read_failure(path: Path) -> str | None:
    """The reason, where the file is a failure's note."""
    with suppress(OSError), path.open("rb") as file:
        if (start := file.read(9)) == b'{"failed"':
            return json.loads(start + file.read())["failed"]
    return None


@contextmanager
def _mapped(path: Path) -> Iterator[mmap.mmap]:
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        yield content


def _checksum(content: mmap.mmap, start: int) -> int:
    """Of all but the seal's own length and checksum, which begin at `start`."""
    with memoryview(content) as view:
        return zlib.crc32(view[start + 24 :], zlib.crc32(view[:start]))
