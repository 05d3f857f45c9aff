"""Imports that a run will need, made while it would otherwise wait."""

import sys
from importlib import import_module

# Seaborn does without these where they are absent, and no figure here needs them. They are half of its import time.
_SEABORN_EXTRAS = ("scipy.stats", "scipy.cluster")


def import_snakemake() -> None:
    import_module("snakemake.cli")


def import_plotting() -> None:
    """For workers only: in a user's own process, seaborn should be whole."""
    hidden = [name for name in _SEABORN_EXTRAS if name not in sys.modules]
    sys.modules.update(dict.fromkeys(hidden))  # type: ignore[arg-type]
    try:
        import_module("seaborn")
    finally:
        for name in hidden:
            del sys.modules[name]
