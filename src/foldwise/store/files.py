"""Files that are whole or absent, and cache files that show when they are damaged."""

import os
import zlib
from pathlib import Path
from uuid import uuid4

PARTIAL = ".partial"
_MARK = b"\nfoldwise"
_SEAL_BYTES = len(_MARK) + 24


class DamagedFile(Exception):
    """A cache file did not match its seal. It has been removed, so that the next run makes it again."""


def write_atomically(path: Path, *parts: bytes | memoryview) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{uuid4().hex}{PARTIAL}")
    try:
        with partial.open("wb") as file:
            file.writelines(parts)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def write_sealed(path: Path, *parts: bytes | memoryview) -> None:
    """Write the parts, followed by their length and checksum."""
    checksum = 0
    for part in parts:
        checksum = zlib.crc32(part, checksum)
    write_atomically(path, *parts, _seal(sum(memoryview(part).nbytes for part in parts), checksum))


def read_sealed(path: Path) -> bytes:
    return bytes(view_sealed(path))


def view_sealed(path: Path) -> memoryview:
    """The file's content in one writable buffer, which arrays can share."""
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


def _seal(length: int, checksum: int) -> bytes:
    return _MARK + b"%016x%08x" % (length, checksum)
