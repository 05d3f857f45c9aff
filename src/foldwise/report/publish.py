"""Write a report's folder."""

import json
from collections.abc import Sequence
from pathlib import Path

from foldwise.records.tables import COLUMNS
from foldwise.report import bibliography, latex, prose
from foldwise.report.names import printable
from foldwise.report.page import Page, summary
from foldwise.report.results import LONG, PANELS, Results, Tables, long_pieces
from foldwise.report.saved_figure import SavedFigure
from foldwise.report.spreadsheet import csv_bytes
from foldwise.settings.outline import Outline
from foldwise.store.files import is_partial, read_sealed, replacing, write_atomically
from foldwise.store.report_files import PAGE, PROVENANCE, check_free, published_files

ANSWER = "answer.html"
"""The answer alone, which a notebook shows."""
_ALWAYS = (
    *("estimates", "comparisons", "mcnemar", "bagging_vs_boosting", "ranks", "rank_comparisons"),
    *("confusion", "curves", "timings", "problems", "shortlist", "choice"),
)
"""Written even when empty, so that a script can count on them."""


def publish(
    outline: Outline, tables: Tables, figures: Sequence[SavedFigure], cache: Path, folder: Path, source: str = ""
) -> None:
    """Files whose bytes are unchanged are left alone, and those that only an earlier report wrote are removed."""
    results = Results(outline, tables)
    page = Page(results)
    on_disk = LONG if PANELS in tables else ()
    names = [name for name in dict.fromkeys([*COLUMNS, *tables]) if name in _ALWAYS or len(results.table(name))]
    files = {f"tables/{name}.csv": csv_bytes(results.table(name)) for name in names if name not in (PANELS, *on_disk)}
    files |= {
        path: text.encode()
        for path, text in (_latex_tables(page) | _methods(page.methods) | _captions(figures)).items()
    }
    files[ANSWER] = summary(results).encode()
    images = {
        f"figures/{figure.name}.{kind}": cache / path for figure in figures for kind, path in figure.files.items()
    }
    written = sorted([*files, *images, *(f"tables/{name}.csv" for name in on_disk)])

    check_free(folder, [PAGE, PROVENANCE, *written])
    # The list of files goes first, so that it covers all that is there if this is cut short.
    _remove_leftovers(folder, written)
    _update(folder / PROVENANCE, _provenance(outline, source, written))
    for path, content in files.items():
        _update(folder / path, content)
    for name in on_disk:
        with replacing(folder / f"tables/{name}.csv") as partial, partial.open("wb") as file:
            file.write(csv_bytes(results.table(name)[:0]))
            file.writelines(csv_bytes(piece, header=False) for piece in long_pieces(tables, name))
    for path, cached in images.items():
        _update(folder / path, read_sealed(cached))
    _update(folder / PAGE, page.html.encode())


def _latex_tables(page: Page) -> dict[str, str]:
    """A file for each table that the page shows, and one for all those drawn from each CSV file."""
    files: dict[str, str] = {}
    gathered: dict[str, list[str]] = {}
    for place, shown in page.tables:
        body = files[f"tables/{shown.name}.tex"] = latex.table(shown)
        if shown.table:
            gathered.setdefault(shown.table, []).append(latex.titled(shown, place, body))
    return files | {f"tables/{table}.tex": "".join(parts) for table, parts in gathered.items()}


def _methods(paragraph: str) -> dict[str, str]:
    def cite(keys: list[str]) -> str:
        return f"\\cite{{{','.join(keys)}}}"

    return {
        "methods.tex": prose.typeset(paragraph, latex.escape, latex.escape, cite, latex.escape) + "\n",
        "methods.bib": "\n".join(map(bibliography.bibtex, prose.cited(paragraph))),
    }


def _captions(figures: Sequence[SavedFigure]) -> dict[str, str]:
    entries = [f"{each.name}\n{printable(each.title)}. {printable(each.caption)}\n" for each in figures]
    return {"figures/captions.txt": "\n".join(entries)} if entries else {}


def _provenance(outline: Outline, source: str, files: list[str]) -> bytes:
    record = {
        "name": outline.name,
        "source": source,
        "seed": outline.seed,
        "versions": dict(sorted(outline.versions.items())),
        "study": outline.study,
        "datasets": {
            dataset.name: {
                "sha256": dataset.digest,
                **dataset.model_dump(mode="json", exclude={"name", "digest"}, exclude_none=True),
            }
            for dataset in outline.datasets
        },
        **outline.model_dump(mode="json", include={"schemes", "models", "figures"}),
        "files": files,
    }
    return (json.dumps(record, indent=1, default=str) + "\n").encode()


def _remove_leftovers(folder: Path, written: list[str]) -> None:
    """What the last report listed as its own, or left half written. A file that the user put there stays."""
    stale = set(published_files(folder)).difference(written)
    for path in [*folder.glob("*"), *folder.glob("figures/*"), *folder.glob("tables/*")]:
        if is_partial(path) or (path.parent != folder and path.relative_to(folder).as_posix() in stale):
            path.unlink(missing_ok=True)


def _update(path: Path, content: bytes) -> None:
    if not path.is_file() or path.read_bytes() != content:
        write_atomically(path, content)
