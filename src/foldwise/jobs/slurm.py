"""What keeps a run on SLURM from waiting for ever: a partition's limits, and jobs that the queue has forgotten."""

import os
import re
import shlex
import shutil
import subprocess
from collections.abc import Collection
from pathlib import Path

from foldwise.store.files import write_atomically

_DURATION = re.compile(r"(?:(\d+)-)?(?:(\d+):)?(\d+):\d+")

# Snakemake's executor waits until a job shows as ended. Without accounting only `squeue` can say so, and that forgets
# a job after MinJobAge seconds. So the ids are noted as they are handed out, and one that `squeue` no longer lists is
# given as UNKNOWN, on which the executor judges the job by its output.
_STAND_INS = {
    "sbatch": """id=$({sbatch} "$@") || exit
case "$*" in *--array*) ;; *) echo "$id" | grep -x '[0-9][0-9]*' >> {ids} ;; esac
echo "$id"
""",
    "squeue": """case "$*" in *'%i|%T'*) sed 's/$/|UNKNOWN/' {ids}; exec {squeue} --all "$@" ;; esac
exec {squeue} "$@"
""",
    "sacct": """case "$*" in *JobIdRaw,State*) ;; *) exec {sacct} "$@" ;; esac
for name; do :; done
exec squeue '--format=%i|%T' --states=all --noheader --name "$name"
""",
}


def partition_limits(named: Collection[str]) -> tuple[int | None, int | None]:
    """The most minutes and megabytes that a job can get in the named partitions, or else in the default one."""
    listed = [line.split() for line in (_ask("sinfo", "--noheader", "--exact", "--format=%P %l %m") or "").splitlines()]
    chosen = [row for row in listed if row[0].rstrip("*") in named] or [row for row in listed if row[0].endswith("*")]
    minutes = [_minutes(limit) for _, limit, _ in chosen]
    # SLURM gives a node 1 MB where its memory is not declared.
    megabytes = max((int(memory.rstrip("+")) for *_, memory in chosen), default=1)
    return max(filter(None, minutes)) if minutes and all(minutes) else None, megabytes if megabytes > 1 else None


def remember_jobs(folder: Path) -> None:
    """Where SLURM keeps no accounts, put stand-ins for its commands first on this process's path."""
    if _ask("sacct", "--noheader", "--allocations", "--starttime=now", "--format=JobIdRaw") is not None:
        return
    if str(folder) in os.get_exec_path():  # as a second study of the pipeline finds it
        return
    names = {name: shutil.which(name) or "false" for name in _STAND_INS} | {"ids": str(folder / "ids")}
    write_atomically(folder / "ids", b"")
    for name, script in _STAND_INS.items():
        text = "#!/bin/sh\n" + script.format_map({key: shlex.quote(path) for key, path in names.items()})
        write_atomically(folder / name, os.fsencode(text))
        (folder / name).chmod(0o755)
    os.environ["PATH"] = f"{folder}{os.pathsep}{os.environ['PATH']}"


def _minutes(limit: str) -> int | None:
    """Of `[days-][hours:]minutes:seconds`, or None for `infinite`."""
    found = _DURATION.fullmatch(limit)
    if found is None:
        return None
    return sum(int(part or 0) * unit for part, unit in zip(found.groups(), (1440, 60, 1), strict=True))


def _ask(*command: str) -> str | None:
    try:
        return subprocess.run(command, capture_output=True, text=True, timeout=30, check=True).stdout
    except (OSError, subprocess.SubprocessError):
        return None
