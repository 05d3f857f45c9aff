"""The file of a saved model: a zip archive of JSON and NumPy arrays, and a pickle only for what is not foldwise's."""

import io
import json
import pickle
import zipfile
import zlib
from collections.abc import Sequence
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from foldwise.errors import StudyError, printable
from foldwise.saved.packing import Packer, Unpacker
from foldwise.store.files import write_atomically

FORMAT, VERSION = "foldwise model", 1
ABOUT, PARTS, POOL, PICKLE = "about.json", "parts.json", "arrays/{}.npy", "foreign.pickle"


def write(path: Path, about: dict[str, Any], parts: dict[str, Any], own_modules: Sequence[ModuleType]) -> list[str]:
    """Write the whole file or nothing. Returns the classes that had to be pickled; `own_modules` go in by value."""
    packer = Packer()
    packed = packer.pack(parts)
    pools = packer.pools()
    pickled = sorted({f"{type(each).__module__}.{type(each).__qualname__}" for each in packer.foreign})
    members = {
        ABOUT: json.dumps({"format": FORMAT, "version": VERSION, "pickled": pickled} | about, indent=1).encode(),
        PARTS: json.dumps({"parts": packed, "objects": packer.objects, "pools": len(pools)}).encode(),
    }
    for index, pool in enumerate(pools):
        np.save(array := io.BytesIO(), pool, allow_pickle=False)
        members[POOL.format(index)] = array.getvalue()
    if pickled:
        members[PICKLE] = _pickled(packer.foreign, own_modules)
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        for name, member in members.items():
            # With no date in it, the same model gives the same bytes.
            archive.writestr(zipfile.ZipInfo(name), member, zipfile.ZIP_DEFLATED, compresslevel=1)
    write_atomically(path, content.getvalue())
    return pickled


def is_model(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as archive:
            return json.loads(archive.read(ABOUT))["format"] == FORMAT
    except (OSError, zipfile.BadZipFile, zlib.error, LookupError, ValueError, TypeError):
        return False


def read(path: Path, trust: bool) -> tuple[dict[str, Any], dict[str, Any]]:
    """What the file says about itself, and its parts."""
    if not path.is_file():
        raise StudyError(f"{path} {'is not a file' if path.exists() else 'does not exist'}.")
    if not is_model(path):
        raise StudyError(f"{path} is no model that `foldwise fit` saved, or only a part of one.")
    try:
        with zipfile.ZipFile(path) as archive:
            about = json.loads(archive.read(ABOUT))
            if about["version"] > VERSION:
                raise StudyError(
                    f"{path} was saved by a later foldwise, in format {about['version']}. Upgrade foldwise."
                )
            foreign = _unpickled(archive, path, about["pickled"], trust) if PICKLE in archive.namelist() else []
            stored = json.loads(archive.read(PARTS))
            pools = [
                np.lib.format.read_array(archive.open(POOL.format(index)), allow_pickle=False)
                for index in range(stored["pools"])
            ]
        return about, Unpacker(stored["objects"], pools, foreign).unpack(stored["parts"])
    except StudyError:
        raise
    except ImportError as error:
        raise StudyError(f"{path} needs the package '{error.name}'. Install it.") from None
    except (zipfile.BadZipFile, zlib.error, EOFError, LookupError, ValueError, TypeError) as error:
        raise StudyError(f"{path} is damaged ({error}). Copy it again, or save it again with `foldwise fit`.") from None


def _pickled(foreign: list[Any], own_modules: Sequence[ModuleType]) -> bytes:
    import cloudpickle

    for module in own_modules:
        cloudpickle.register_pickle_by_value(module)
    try:
        return cloudpickle.dumps(foreign)
    except Exception as error:
        raise StudyError(f"the model cannot be saved, since it cannot be pickled ({error}).") from None
    finally:
        for module in own_modules:
            cloudpickle.unregister_pickle_by_value(module)


def _unpickled(archive: zipfile.ZipFile, path: Path, classes: list[str], trust: bool) -> list[Any]:
    if not trust:
        raise StudyError(
            f"{path} holds a pickle (it says of {printable(', '.join(classes))}), which can run any code. "
            "If you trust whoever made the file, add --trust, or trust=True in Python."
        )
    try:
        return pickle.loads(archive.read(PICKLE))
    except (AttributeError, TypeError, ValueError, pickle.UnpicklingError) as error:
        raise StudyError(
            f"{path} holds a pickle that these libraries cannot open ({error}). Install the versions that its "
            f"{ABOUT} lists, or save it again with `foldwise fit`."
        ) from None
