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

from foldwise.datasets.reading.column_names import quoted
from foldwise.errors import StudyError
from foldwise.settings import limits

BLOCK = 1 << 17
OPENERS: dict[bytes, Callable[[Path], Any]] = {rb"\x1f\x8b": gzip.open, rb"BZh\d1AY": bz2.open, rb"\xfd7zXZ": lzma.open}
# Offered more code pages, a detector takes a few Western accents for letters of another script.
ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
PAGES = ("cp1252", "cp1250", "cp1251")
CLEARLY_LIKELIER = 2
NAME_THE_ENCODING = (
    "Name its `encoding`, as in --encoding cp1250 (Central European), cp1251 (Cyrillic) or cp1252 (Western), or save "
    "it as UTF-8."
)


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


def as_utf8(path: Path, file: str, scratch: Path, encoding: str | None) -> Path:
    """The file itself, or its text under `scratch` if it has another encoding."""
    if encoding is None and (encoding := _encoding_of(path, file)).startswith("utf-8"):
        return path
    try:
        with (
            path.open(encoding=encoding, newline="") as source,
            (scratch / "text").open("w", -1, "utf-8", newline="") as text,
        ):
            shutil.copyfileobj(source, text)
    except (LookupError, UnicodeError) as error:
        raise StudyError(f"{file} cannot be read as '{encoding}' ({error}). {NAME_THE_ENCODING}") from error
    return scratch / "text"


def _encoding_of(path: Path, file: str) -> str:
    """Unicode or Windows-1252. A few words cannot tell code pages apart for certain, so any other is asked about."""
    evidence = next((block for block in _blocks(path) if not block.isascii()), first_bytes(path))
    encoding = chardet.detect(evidence, include_encodings=ENCODINGS, compat_names=False)["encoding"]
    if encoding is not None and encoding.startswith("utf"):
        return encoding
    if encoding is None and b"\0" in evidence:
        raise StudyError(f"{file} is neither text nor a format that foldwise reads. Save the table as CSV.")
    words = list(dict.fromkeys(word for word in re.findall(rb"[A-Za-z\x80-\xff]+", evidence) if not word.isascii()))
    if not words:
        return "utf-8"
    guesses = chardet.detect_all(b" ".join(words), ignore_threshold=True, include_encodings=PAGES, compat_names=False)
    chances = {guess["encoding"] or "cp1252": guess["confidence"] for guess in guesses}
    best = max(chances, key=chances.__getitem__)
    readings = [(word.decode(best, "replace"), word.decode("cp1252", "replace")) for word in words]
    doubt = next((pair for pair in readings if pair[0] != pair[1]), None)
    if doubt and chances[best] >= CLEARLY_LIKELIER * chances.get("cp1252", 0):
        raise StudyError(
            f"{file} is not Unicode, and a word in it reads {quoted(doubt[0])} as {best}, but {quoted(doubt[1])} as "
            f"cp1252. {NAME_THE_ENCODING}"
        )
    return "cp1252"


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
