"""Starting Snakemake in this process, on the workflow that ships with the package."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from foldwise.errors import StudyError
from foldwise.jobs import wiring
from foldwise.jobs.opening import open_run
from foldwise.jobs.session import Run, Session
from foldwise.store.keys import PACKAGE

# A wheel holds the workflow and the profiles inside the package; a checkout holds them at its root.
HOME = PACKAGE if (PACKAGE / "workflow").is_dir() else PACKAGE.parents[1]
SNAKEFILE = str(HOME / "workflow/Snakefile")
OURS = ("-d", "--directory", "--configfile", "--configfiles", "--config", "-C", "-s", "--snakefile")
DRY = ("-n", "--dry-run", "--dryrun")


def run_study(
    source: str | Mapping[str, Any],
    options: Mapping[str, Any],
    cores: int | None,
    profiles: Sequence[str],
    flags: Sequence[str],
) -> tuple[Run, int]:
    """Plan a study and finish it. Returns the run and the exit status."""
    if flags and not flags[0].startswith("-"):
        raise StudyError(f"'{flags[0]}' is one argument too many. Run one study at a time, or name many files in it.")
    if taken := [flag for flag in flags if flag.partition("=")[0] in OURS]:
        raise StudyError(f"{taken[0]} cannot go to Snakemake, since foldwise sets it. Use `cd`, or edit the study.")
    run = open_run(Session(cores, exclusive=not set(flags) & set(DRY)), source, options)
    if not run.remaining.report and not flags:
        return run, run.conclude()
    from snakemake.cli import main

    wiring.handed_over.append(run)
    arguments = ["--snakefile", SNAKEFILE, "--workflow-profile", str(HOME / "profiles/default")]
    for profile in profiles:
        shipped = HOME / "profiles" / profile
        arguments += ["--profile", str(shipped if shipped.is_dir() and not Path(profile).is_dir() else profile)]
    try:
        main([*arguments, "--local-cores", str(run.session.cores), *_cores(run, profiles, flags), *flags])
    except SystemExit as ending:
        return run, int(ending.code or 0)
    return run, 0


def _cores(run: Run, profiles: Sequence[str], flags: Sequence[str]) -> list[str]:
    """To an executor `--cores` would cap the whole cluster, so it goes only to a local run."""
    return [] if profiles or "--executor" in flags else ["--cores", str(run.session.cores)]
