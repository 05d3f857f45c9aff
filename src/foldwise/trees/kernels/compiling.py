"""How kernels are compiled and cached.

A `kernel` is called from Python, and a `step` from compiled code. Neither allocates, so neither counts references.
"""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from functools import cache
from hashlib import blake2b
from inspect import get_annotations
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any, TypeVar, cast

import numba
import numpy as np
from llvmlite.binding import get_host_cpu_features, get_host_cpu_name
from numba import types

from foldwise.errors import StudyError
from foldwise.trees.kernels.location import cache_folder, copy_files
from foldwise.trees.kernels.pinning import numba_type

Function = TypeVar("Function", bound=Callable[..., Any])

F64 = Annotated[np.ndarray, types.float64[::1]]
I64 = Annotated[np.ndarray, types.int64[::1]]
U32 = Annotated[np.ndarray, types.uint32[::1]]
U16 = Annotated[np.ndarray, types.uint16[::1]]
U8 = Annotated[np.ndarray, types.uint8[::1]]
Matrix = Annotated[np.ndarray, types.float64[:, ::1]]
GivenF64 = Annotated[np.ndarray, types.Array(types.float64, 1, "C", readonly=True)]
GivenI64 = Annotated[np.ndarray, types.Array(types.int64, 1, "C", readonly=True)]

_OPTIONS: dict[str, Any] = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
_INLINED: dict[str, Any] = {"forceinline": True, "no_cpython_wrapper": True}


def step(function: Function) -> Function:
    return cast(Function, numba.njit(**_OPTIONS, **_INLINED)(function))


def summing_step(function: Function) -> Function:
    """A step that adds only whole numbers below 2⁵³, so that the compiler may add them in any order."""
    return cast(Function, numba.njit(fastmath={"reassoc", "nsz"}, **_OPTIONS, **_INLINED)(function))


def kernel(function: Function) -> Function:
    """Compile the function now, for the one signature that its annotations give, or load it from the cache."""
    signature = tuple(numba_type(hint) for name, hint in get_annotations(function).items() if name != "return")
    with _writable(_processor_folder()) as folder:
        return cast(Function, _compiled(function, signature, folder))


def _compiled(function: Any, signature: tuple[Any, ...], folder: Path) -> Any:
    users_folder, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder)  # type: ignore[attr-defined]
    try:
        compiled = numba.njit(cache=True, **_OPTIONS)(function)
    finally:
        numba.config.CACHE_DIR = users_folder  # type: ignore[attr-defined]
    done = folder / f"{function.__name__}.done"
    with nullcontext() if done.exists() else _lock(done):
        compiled.compile(signature)
        done.touch()
    compiled.disable_compile()
    return compiled


@contextmanager
def _writable(folder: Path) -> Iterator[Path]:
    """numba will not read a cache that it cannot write to, as in a container, so it gets a passing copy."""
    if os.access(folder, os.W_OK):
        yield folder
        return
    with TemporaryDirectory() as copy:
        copy_files(folder, Path(copy))
        yield Path(copy)


def unchecked(compiled: Callable[..., Any]) -> Callable[..., Any]:
    """A kernel that trusts the types of its arguments. It takes each record as a `Pinned` one."""
    dispatcher: Any = compiled
    return dispatcher.get_overload(*dispatcher.signatures)


def _lock(done: Path) -> Any:
    """Makes a second process wait for the first one's result. numba itself writes by atomic rename."""
    from filelock import FileLock

    return FileLock(done.with_suffix(".lock"))


@cache
def _processor_folder() -> Path:
    """Each kind of processor has its own folder, so that the nodes of a mixed cluster never write to one file."""
    processor = get_host_cpu_name() + get_host_cpu_features().flatten()
    folder = cache_folder() / blake2b(processor.encode(), digest_size=4).hexdigest()
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise StudyError(
            f"Cannot keep the compiled trees in {folder}: {error.strerror}. "
            "Set NUMBA_CACHE_DIR to a folder that you can write to."
        ) from error
    return folder
