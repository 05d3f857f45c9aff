"""Compiling ahead of the fits."""

from contextlib import suppress
from functools import cache
from importlib import import_module

from filelock import FileLock

from foldwise.trees.kernels.location import cache_folder

MODULES = ("growing", "binning", "pooling", "routing", "log_loss", "weakest_link")


@cache
def warm() -> None:
    """Compile or load every kernel, as importing it does. Processes that start together share out the work."""
    for module in MODULES:
        with suppress(OSError), FileLock(cache_folder() / f"{module}.lock", blocking=False):
            import_module(f"foldwise.trees.kernels.{module}")
    for module in MODULES:
        import_module(f"foldwise.trees.kernels.{module}")
