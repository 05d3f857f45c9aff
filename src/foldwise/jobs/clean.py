"""Freeing what no named study uses."""

from collections.abc import Iterable

from foldwise.plan.planning import Plan
from foldwise.plan.progress import used_files
from foldwise.store import layout


def clean(plans: Iterable[Plan], dry_run: bool) -> tuple[int, int]:
    """Remove the cache's other files, and return their number and their bytes."""
    used = {path for plan in plans for path in used_files(plan)}
    unused = [path for folder in layout.ARTIFACTS for path in folder.rglob("*") if path.is_file() and path not in used]
    size = sum(path.stat().st_size for path in unused)
    for path in [] if dry_run else unused:
        path.unlink()
    return len(unused), size
