"""One run of one study in the working directory: its lock, its workers and its plan."""

import atexit
import os
import shutil
import sys
from functools import cache, cached_property

from filelock import FileLock, Timeout

from foldwise.errors import CannotWrite
from foldwise.plan.planning import Plan, make_plan
from foldwise.plan.progress import Remaining, cached_cells, read_stamp, remaining, report_page
from foldwise.settings.study import Study
from foldwise.store import layout
from foldwise.workers.pool import Workers


class Session:
    def __init__(self, cores: int | None = None, exclusive: bool = True) -> None:
        """An exclusive session waits for, and then shuts out, any other in this folder."""
        try:
            layout.CACHE.mkdir(parents=True, exist_ok=True)
            if exclusive:
                _lock_folder(str(layout.LOCK.absolute()))
            layout.LOG.touch()
        except OSError as error:
            raise CannotWrite(f"cannot write in {layout.CACHE.absolute()}: {error.strerror}") from None
        self.cores = cores or available_cores()
        self.workers = Workers(layout.LOG.absolute())
        atexit.register(self.workers.close)

    def prepare(self, study: Study) -> "Run":
        return Run(self, make_plan(study, self.workers, self.cores))


class Run:
    def __init__(self, session: Session, plan: Plan) -> None:
        self.session, self.plan = session, plan
        self.concluded = False

    @cached_property
    def remaining(self) -> Remaining:
        return remaining(self.plan)

    def opening(self) -> str:
        cells = cached_cells(self.plan)
        return f"{self.plan.outline.name}: {len(cells):,} cells, {sum(cells.values()):,} cached"

    def conclude(self) -> int:
        """Print the leaderboard and the report's path, and return the number of failures."""
        stamp = read_stamp(self.plan.key)
        assert stamp is not None
        self.concluded = True
        print_ending(self.plan.outline.name, stamp.leaderboard, stamp.failures)
        return stamp.failures


def print_ending(name: str, leaderboard: str, failures: int = 0) -> None:
    retry = f"\nThe next run tries what failed again. Tracebacks are in {layout.LOG}.\n" if failures else ""
    print(f"{leaderboard.rstrip()}\n{retry}\nReport: {report_page(name)}", flush=True)


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@cache
def _lock_folder(path: str) -> FileLock:
    """Hold the lock until this process ends, however it ends. What an earlier run left half done is then rubbish."""
    lock = FileLock(path, thread_local=False)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        print("Waiting for another foldwise run in this folder to end…", file=sys.stderr, flush=True)
        lock.acquire()
    shutil.rmtree(layout.RUNS, ignore_errors=True)
    layout.LOG.unlink(missing_ok=True)
    return lock
