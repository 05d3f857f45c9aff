"""Compiling ahead of the fits."""

from importlib import import_module

from foldwise.trees.kernels.location import PARTS, stamp

MODULES = dict(zip(PARTS, [("growing",), ("binning", "routing", "weakest_link")], strict=True))


def warm(part: str | None = None) -> None:
    """Compile or load one of `PARTS`, or all. A kernel has one signature, and compiles on import."""
    for name in PARTS if part is None else (part,):
        for module in MODULES[name]:
            import_module(f"foldwise.trees.kernels.{module}")
        stamp(name).touch()
