"""From a compressed or differently encoded file to plain UTF-8."""

import bz2
import gzip
import lzma
import re
import shutil
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import chardet
import numpy as np

from foldwise.errors import StudyError
from foldwise.settings import limits

BLOCK = 1 << 17
OPENERS: dict[bytes, Callable[[Path], Any]] = {rb"\x1f\x8b": gzip.open, rb"BZh\d1AY": bz2.open, rb"\xfd7zXZ": lzma.open}
# Offered more code pages, a detector takes a few Western accents for letters of another script.
ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")


def first_bytes(path: Path) -> bytes:
    return next(_blocks(path), b"")


def unpacked(path: Path, scratch: Path) -> Path:
    """The file itself, or its content under `scratch` if it is compressed."""
    start = first_bytes(path)
    opener = next((opener for magic, opener in OPENERS.items() if re.match(magic, start)), None)
    if opener is None:
        return path
    packed_size = path.stat().st_size
    with opener(path) as source, (scratch / "unpacked").open("wb") as destination:
        while block := source.read(BLOCK):
            destination.write(block)
            check_expansion(path.name, packed_size, destination.tell())
    return scratch / "unpacked"


def check_expansion(file: str, packed: int, unpacked: int) -> None:
    if unpacked > max(limits.UNPACKED_BYTES, limits.EXPANSION * packed):
        raise StudyError(
            f"{file} unpacks to over {limits.EXPANSION} times its size, which is the limit. "
            "If it is a real table, give it as an uncompressed CSV file."
        )


def as_utf8(path: Path, file: str, scratch: Path) -> Path:
    """The file itself, or its text under `scratch` if it has another encoding."""
    evidence = next((block for block in _blocks(path) if not block.isascii()), first_bytes(path))
    encoding = chardet.detect(evidence, include_encodings=ENCODINGS, compat_names=False)["encoding"]
    if encoding is None:
        raise StudyError(f"{file} is neither text nor Excel nor Parquet. Save the table as CSV, or as one of those.")
    if encoding.startswith("utf-8"):
        return path
    with (
        path.open(encoding=encoding, newline="") as source,
        (scratch / "text").open("w", -1, "utf-8", newline="") as text,
    ):
        shutil.copyfileobj(source, text)
    return scratch / "text"


def line_counts(path: Path) -> Iterator[int]:
    """A running count of the lines, so that a file past a limit need not be read to its end."""
    end = b"\n" if b"\n" in first_bytes(path) or b"\r" not in first_bytes(path) else b"\r"
    count = 0
    for block in _blocks(path):
        count += int(np.count_nonzero(np.frombuffer(block, np.uint8) == ord(end)))
        yield count


def contains(path: Path, character: str) -> bool:
    return any(character.encode() in block for block in _blocks(path))


def _blocks(path: Path) -> Iterator[bytes]:
    with path.open("rb") as stream:
        while block := stream.read(BLOCK):
            yield block
