"""Running a study through Snakemake, on the workflow that ships with the package.

Run as a module, this is the process behind `foldwise.run`: it reads its arguments from one file and answers in another.
"""

import gc
import io
import json
import os
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, redirect_stderr, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from foldwise.errors import StudyError
from foldwise.jobs.calls import Draw, Report
from foldwise.jobs.head_start import import_plotting, import_snakemake
from foldwise.jobs.session import Session, Source
from foldwise.jobs.upkeep import Holdings
from foldwise.plan.planning import Plan
from foldwise.plan.records import Publication
from foldwise.store import layout
from foldwise.store.files import read_json
from foldwise.store.keys import PACKAGE

# A wheel holds the workflow and the profiles inside the package; a checkout holds them at its root.
HOME = PACKAGE if (PACKAGE / "workflow").is_dir() else PACKAGE.parents[1]
SNAKEFILE = str(HOME / "workflow/Snakefile")
REQUEST = "foldwise_run"
"""The key in Snakemake's config for the file that holds a command's source and options."""
OURS = ("-d", "--directory", "--configfile", "--configfiles", "--config", "-C", "-s", "--snakefile")
DRY = ("-n", "--dry-run", "--dryrun")


def run_study(
    source: Source, options: Mapping[str, Any], cores: int | None, profiles: Sequence[str], flags: Sequence[str]
) -> tuple[Plan, int]:
    """Plan a study and finish it. Returns the plan and the exit status."""
    if flags and not flags[0].startswith(("-", f"{layout.STUDIES}/")):
        raise StudyError(f"'{flags[0]}' is one argument too many. Run one study at a time, or name many files in it.")
    if taken := [flag for flag in flags if flag.partition("=")[0] in OURS]:
        raise StudyError(f"{taken[0]} cannot go to Snakemake, since foldwise sets it. Use `cd`, or edit the study.")
    session = Session(cores)
    if not set(flags) & set(DRY):
        session.begin_run()
    session.workers.meanwhile = import_snakemake
    plan = session.open(source, options)
    if not flags and Holdings(plan).is_published():
        return plan, conclude(plan.folder)
    if not flags and not profiles and session.cores > 1 and plan.study.figures.formats:
        session.workers.start_early(import_plotting, Draw, Report)
    with TemporaryDirectory() as scratch:
        request = Path(scratch, "request.json")
        request.write_text(json.dumps([source, options]))
        arguments = ["--config", f"{REQUEST}={request}", "--snakefile", SNAKEFILE, *_profiles(profiles)]
        return plan, _snakemake([*arguments, "--local-cores", str(session.cores), *flags], cores, session.cores)


def conclude(folder: layout.StudyFolder) -> int:
    """Print the leaderboard and the report's path, and return the number of failures."""
    publication = Publication.model_validate(read_json(folder.publication))
    print_ending(folder, publication.leaderboard, publication.failures)
    return publication.failures


def print_ending(folder: layout.StudyFolder, leaderboard: str, failures: int = 0) -> None:
    retry = f"\nThe next run tries what failed again. Tracebacks are in {layout.LOG}.\n" if failures else ""
    print(f"{leaderboard.rstrip()}\n{retry}\nReport: {folder.page.absolute()}", flush=True)


def _profiles(names: Sequence[str]) -> list[str]:
    """Snakemake lets a workflow's own profile beat the user's, so ours goes first among the user's instead."""
    arguments = ["--workflow-profile", "none", "--profile", str(HOME / "profiles/default")]
    for name in names or filter(None, [os.environ.get("SNAKEMAKE_PROFILE")]):
        shipped = HOME / "profiles" / name
        arguments += ["--profile", str(shipped if shipped.is_dir() and not Path(name).is_dir() else name)]
    return arguments


def _snakemake(arguments: list[str], asked_cores: int | None, cores: int) -> int:
    from snakemake.cli import args_to_api, parse_args
    from snakemake.exceptions import print_exception

    try:
        with _without_lines("Using profile"):
            parser, settings = parse_args(arguments)
        is_local = settings.executor in (None, "local", "dryrun", "touch")  # `--cores` would cap a whole cluster.
        if is_local and (asked_cores or not (settings.cores or settings.jobs)):
            settings.cores, settings.jobs = cores, None
        return 0 if args_to_api(settings, parser) else 1
    except SystemExit as ending:
        return int(ending.code or 0)
    except Exception as error:
        print_exception(error)
        return 1
    finally:
        gc.freeze()  # The process is about to end, and need not look for garbage among Snakemake's modules.


@contextmanager
def _without_lines(beginning: str) -> Iterator[None]:
    """Keep some lines from standard error."""
    said = io.StringIO()
    try:
        with redirect_stderr(said):
            yield
    finally:
        sys.stderr.writelines(line for line in said.getvalue().splitlines(True) if not line.startswith(beginning))


def _answer(arguments: list[Any]) -> dict[str, str]:
    try:
        plan, _ = run_study(*arguments)
    except StudyError as error:
        return {"error": str(error)}
    if Holdings(plan).publication() is None:
        return {}
    return {"tables": str(plan.folder.report_tables), "report": str(plan.folder.page.absolute())}


if __name__ == "__main__":
    with suppress(KeyboardInterrupt):
        Path(sys.argv[2]).write_text(json.dumps(_answer(json.loads(Path(sys.argv[1]).read_text()))))
