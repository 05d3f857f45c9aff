"""Objects of a script or a notebook, kept where the processes of a run can load them.

A study names one as it names any model, by a path, which here holds a key for all that the object is.
"""

import pickle
import re
import sys
from pathlib import Path
from typing import Any

from foldwise.errors import StudyError
from foldwise.settings.imports import LIVE
from foldwise.store import layout
from foldwise.store.files import read_sealed, write_sealed
from foldwise.store.keys import key_of
from foldwise.store.user_code import user_code


def keep_object(value: Any) -> str:
    """Store the object, and return its path."""
    import cloudpickle

    from foldwise.store.fingerprint import Fingerprint

    name = re.sub(r"\W", "", getattr(value, "__name__", type(value).__name__))
    try:
        pickled, fingerprint = cloudpickle.dumps(value), Fingerprint(value)
    except (pickle.PicklingError, TypeError, RecursionError) as error:
        raise StudyError(
            f"this {name} cannot be sent to the processes that fit ({error}). Let it open files and connections "
            "inside `fit`, and refer to none from outside."
        ) from None
    code = sorted({user_code(module, Path.cwd())[0] for module in fingerprint.modules})
    path = f"{LIVE}.k{key_of(fingerprint.digest, code, sys.version_info[:2])}.{name}"
    write_sealed(_file(path), pickle.dumps(([str(Path(folder).absolute()) for folder in sys.path], pickled)))
    return path


def load_object(path: str) -> Any:
    """A new copy of the object."""
    if not _file(path).is_file():
        raise StudyError(
            f"the {path.rpartition('.')[2]} was an object of a Python session. Call `foldwise.run` with it again."
        )
    folders, pickled = pickle.loads(read_sealed(_file(path)))
    sys.path += [folder for folder in folders if folder not in sys.path]
    return pickle.loads(pickled)


def _file(path: str) -> Path:
    return layout.OBJECTS / f"{path.split('.')[1].removeprefix('k')}.object"
