"""What the cache holds of a plan, making that plain to Snakemake, and freeing what no plan uses.

Snakemake goes by whether a file is there. So before it looks, each file of the plan that is damaged, failed or out of
date is removed, and each that the cache holds under another name is linked into place.
"""

import filecmp
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from foldwise.plan.planning import Plan
from foldwise.plan.records import Publication
from foldwise.store import layout
from foldwise.store.files import conditions_of, is_intact, is_partial, is_whole, link, read_json
from foldwise.store.keys import file_digest

RECEIPT = ".bundle.json"
_KEYED = re.compile(r"(?:^|\.)(?P<name>_?[0-9a-f]{24}(?:\.\d+-\d+)?(?:\.bundle)?(?:\.[a-z]+)??)(?P<log>\.log)?$")


class Holdings:
    """A plan's results, as far as the cache has them."""

    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self._found: dict[Path, Path | None] = {}

    def find(self, path: Path) -> Path | None:
        """The file, or one with its key under another name, if it is whole and its conditions hold."""
        if path not in self._found:
            is_there = self._holds(path)
            self._found[path] = path if is_there else next(filter(self._holds, self._by_name.get(path.name, ())), None)
        return self._found[path]

    def is_sound(self, path: Path) -> bool:
        """Whether the file is in its place, holds, and is undamaged throughout."""
        return self.find(path) is not None and is_intact(path)

    def cached_cells(self) -> dict[tuple[str, str, str], bool]:
        """Whether each dataset, scheme and model has all its predictions."""
        return {
            (panel.dataset.name, panel.scheme.name, model): all(map(self.find, stored.files()))
            for panel in self.plan.panels
            for model, stored in panel.models.items()
        }

    def opening(self) -> str:
        cells = self.cached_cells()
        return f"{self.plan.outline.name}: {len(cells):,} cells, {sum(cells.values()):,} cached"

    def publication(self) -> Publication | None:
        """The record of the plan's report, if that was the last one written."""
        stored = read_json(self.plan.folder.publication)
        return Publication.model_validate(stored) if stored and stored.get("key") == self.plan.key else None

    def is_published(self) -> bool:
        """Whether nothing is left to do."""
        folder, publication = self.plan.folder, self.publication()
        if publication is None or not self._holds(folder.publication) or not is_whole(folder.report_tables):
            return False
        with suppress(OSError):
            unchanged = all(file_digest(folder.report / name) == digest for name, digest in publication.files.items())
            return unchanged and all(map(self._holds, self._results()))
        return False

    def restore(self) -> None:
        """Link into place the results that the cache holds under other names."""
        for path in self._results():
            if (source := self.find(path)) and source != path:
                link(source, path)

    def link_tables(self) -> None:
        """A table's path holds no key, since Snakemake may rerun a fit whose input has another name."""
        for dataset in self.plan.survey.datasets:
            table, named = layout.table(dataset.key), self.plan.folder.table(dataset.name)
            if not named.exists() or not filecmp.cmp(table, named):
                link(table, named)

    def discard_stale(self) -> None:
        """Remove the results that must be made again. Needs the folder's lock, and `restore` before it."""
        for panel in self.plan.panels:
            blocks = panel.files()
            if not all(map(self.find, blocks)) or not self.is_sound(panel.evaluation):
                # These are about to be read, so damage inside them is worth finding now.
                self._discard([panel.evaluation, *(path for path in blocks if not self.is_sound(path))])
            if panel.explanation and not (self.find(panel.evaluation) and self.is_sound(panel.explanation)):
                self._discard([panel.explanation])
            has_tables = all(map(self.find, filter(None, (panel.evaluation, panel.explanation))))
            self._discard([path for path in panel.drawings if not (has_tables and self._is_drawn(path))])

    def set_aside_others(self) -> None:
        """Move the results of the study's earlier plans away, so that its folder holds only what it asks for."""
        wanted = {*self._results(), self.plan.folder.plan(self.plan.key)}
        for path in _files_under(self.plan.folder.path):
            named = _KEYED.match(path.name)
            if named and path not in wanted and not path.name.endswith(RECEIPT) and conditions_of(path) is not None:
                if path.parent.name != "plans":
                    link(path, layout.SPARE / path.name)
                path.unlink()
                _remove_empty(path.parent)

    def receipts(self) -> dict[Path, list[Path]]:
        """The bundles that earlier runs fitted."""
        found = (path for path in _files_under(self.plan.folder.path) if path.name.endswith(RECEIPT))
        return {path: list(map(Path, read_json(path) or ())) for path in sorted(found)}

    def used_names(self) -> set[str]:
        """The names of all keyed files that running the plan again would read."""
        plan = self.plan
        used = [*self._results(), *plan.survey.checks, plan.folder.plan(plan.key), *self.receipts()]
        used += [path(dataset.key) for dataset in plan.survey.datasets for path in (layout.table, layout.facts)]
        used += [cell.blocks[0].path for panel in plan.panels for _, cell in panel.explaining]
        used += [file for panel in plan.panels for path in panel.drawings for file in self._figure_files(path) or ()]
        return {path.name for path in used}.union(publication.figures if (publication := self.publication()) else ())

    def _results(self) -> Iterator[Path]:
        yield from (block.path for cell in self.plan.cells for block in cell.blocks)
        for panel in self.plan.panels:
            yield from filter(None, (panel.evaluation, panel.explanation, *panel.drawings))

    @cached_property
    def _by_name(self) -> dict[str, list[Path]]:
        found: dict[str, list[Path]] = {}
        for path in (*_files_under(layout.STUDIES), *_files_under(layout.SPARE)):
            found.setdefault(path.name, []).append(path)
        return found

    def _holds(self, path: Path) -> bool:
        conditions, folder = conditions_of(path), self.plan.study.folder
        with suppress(OSError):
            return conditions is not None and all(file_digest(folder / file) == conditions[file] for file in conditions)
        return False

    def _discard(self, paths: Iterable[Path]) -> None:
        for path in paths:
            path.unlink(missing_ok=True)
            self._found[path] = None

    def _figure_files(self, drawings: Path) -> list[Path] | None:
        figures = read_json(found) if (found := self.find(drawings)) else None
        return figures and [layout.FIGURES / name for figure in figures for name in figure["files"].values()]

    def _is_drawn(self, drawings: Path) -> bool:
        files = self._figure_files(drawings)
        damaged = [path for path in files or () if not is_intact(path)]
        self._discard(damaged)
        return files is not None and not damaged


def clean(plans: list[Plan], dry_run: bool) -> tuple[int, int]:
    """Remove the cache's files that none of the plans uses, and return their number and the bytes that this frees."""
    used = {name for plan in plans for name in Holdings(plan).used_names()}
    studies = {plan.folder.path for plan in plans}
    tables = {plan.folder.table(dataset.name) for plan in plans for dataset in plan.survey.datasets}

    def is_unused(path: Path) -> bool:
        """A file must be named as the cache names it, and bear its seal: a folder of the cache may hold others."""
        if named := _KEYED.search(path.name):
            is_log = named["log"] and path.parent.parent.name == "logs"
            return named["name"] not in used and bool(is_log or is_whole(path))
        study, *inside = path.relative_to(layout.STUDIES).parts if path.is_relative_to(layout.STUDIES) else ("",)
        if inside and layout.STUDIES / study not in studies:
            return is_whole(path) or (inside[0] == "logs" and path.suffix == ".log")
        return is_partial(path) or (inside[:1] == ["tables"] and path not in tables and is_whole(path))

    unused = [path for path in _files_under(layout.CACHE) if is_unused(path)]
    statuses = [path.stat() for path in unused]
    for path in [] if dry_run else unused:
        path.unlink()
        _remove_empty(path.parent)
    return len(unused), round(sum(status.st_size / status.st_nlink for status in statuses))


def _files_under(folder: Path) -> Iterator[Path]:
    """A folder of the cache may be a link to another disk. Links further down are not followed."""
    tops = [folder] if folder != layout.CACHE else [path for path in folder.iterdir() if path.is_dir()]
    for top in tops:
        for parent, _, names in os.walk(top):
            yield from (Path(parent, name) for name in names)


def _remove_empty(folder: Path) -> None:
    with suppress(OSError):
        while folder.is_relative_to(layout.STUDIES):
            folder.rmdir()
            folder = folder.parent
