"""Files that are whole or absent, and cache files that show when they are damaged."""

import json
import os
import re
import zlib
from contextlib import suppress
from pathlib import Path
from typing import Any
from uuid import uuid4

from foldwise.errors import CannotWrite

PARTIAL = ".partial"
_MARK = b"\nfoldwise"
_SEAL_BYTES = len(_MARK) + 24


class DamagedFile(Exception):
    """A cache file did not match its seal. It has been removed, so that the next run makes it again."""


def write_atomically(path: Path, *parts: bytes | memoryview) -> None:
    partial = path.with_name(f".{uuid4().hex}{PARTIAL}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with partial.open("wb") as file:
            file.writelines(parts)
        partial.replace(path)
    except OSError as error:
        with suppress(OSError):
            partial.unlink()
        raise CannotWrite(f"cannot write in {path.parent}: {error.strerror}") from error


def is_partial(path: Path) -> bool:
    """Whether the file is named as `write_atomically` names one until it is whole."""
    return re.fullmatch(rf"\.[0-9a-f]{{32}}{re.escape(PARTIAL)}", path.name) is not None


def write_sealed(path: Path, *parts: bytes | memoryview) -> None:
    """Write the parts, followed by their length and checksum."""
    checksum = 0
    for part in parts:
        checksum = zlib.crc32(part, checksum)
    write_atomically(path, *parts, _seal(sum(memoryview(part).nbytes for part in parts), checksum))


def read_sealed(path: Path) -> bytes:
    return bytes(view_sealed(path))


def view_sealed(path: Path) -> memoryview:
    """The file's content in one buffer, which arrays can share."""
    with path.open("rb") as file:
        buffer = memoryview(bytearray(os.fstat(file.fileno()).st_size))
        file.readinto(buffer)
    content = buffer[:-_SEAL_BYTES]
    if buffer[-_SEAL_BYTES:] != _seal(len(content), zlib.crc32(content)):
        path.unlink(missing_ok=True)
        raise DamagedFile(f"{path} was damaged")
    return content


def is_whole(path: Path) -> bool:
    """Whether a sealed file is there at its full length. Only reading it checks its content."""
    try:
        with path.open("rb") as file:
            length = file.seek(-_SEAL_BYTES, os.SEEK_END)
            return file.read()[:-8] == _seal(length, 0)[:-8]
    except OSError:
        return False


def is_intact(path: Path) -> bool:
    """Whether a sealed file is there with the content that was written."""
    try:
        view_sealed(path)
    except (OSError, DamagedFile):
        return False
    return True


def write_json(path: Path, value: Any) -> None:
    write_sealed(path, json.dumps(value).encode())


def read_json(path: Path) -> Any:
    """The value in a sealed JSON file, or None where the file is absent or damaged."""
    try:
        return json.loads(read_sealed(path))
    except (OSError, DamagedFile):
        return None


def _seal(length: int, checksum: int) -> bytes:
    return _MARK + b"%016x%08x" % (length, checksum)
