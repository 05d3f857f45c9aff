"""The parent's side: starting workers, handing them calls, and telling how one ended."""

import os
import shutil
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from multiprocessing import Pipe
from pathlib import Path
from typing import Any

from foldwise.errors import CannotWrite, StudyError

ONE_THREAD = dict.fromkeys(
    (
        *("OMP_NUM_THREADS", "OMP_THREAD_LIMIT", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"),
        *("NUMBA_NUM_THREADS", "NUMEXPR_NUM_THREADS", "RAYON_NUM_THREADS", "LOKY_MAX_CPU_COUNT"),
    ),
    "1",
)
KEPT_MEMORY = {"MALLOC_MMAP_THRESHOLD_": "16000000", "MALLOC_TRIM_THRESHOLD_": "32000000"}
"""The GNU C library would hand each large temporary array back to the system, and fault its pages in again."""


class CallFailed(Exception):
    """A call raised, or its worker died."""


class OutOfMemory(CallFailed):
    pass


class Terminated(CallFailed):
    """The worker was told to end, as a cluster tells all processes of a job that is cancelled or out of time."""


class TimedOut(CallFailed):
    pass


class Stopped(Exception):
    """The workers were closed, as by Ctrl-C. No call is to blame."""


_RAISED = {"StudyError": StudyError, "CannotWrite": CannotWrite, "MemoryError": OutOfMemory}


class _Worker:
    def __init__(self, log: Path | None) -> None:
        self.knows: set[type] = set()
        """The types of call whose libraries it has imported."""
        self.connection, theirs = Pipe()
        watched, self._lifeline = Pipe(duplex=False)
        descriptors = [theirs.fileno(), watched.fileno()]
        with theirs, watched, ExitStack() as stack:
            output = stack.enter_context(log.open("ab")) if log else sys.stderr
            self.process = subprocess.Popen(
                [sys.executable, "-Pu", "-Xfaulthandler", "-m", "foldwise.workers.serve", *map(str, descriptors)],
                pass_fds=descriptors,
                env=KEPT_MEMORY | dict(os.environ) | ONE_THREAD | {"MPLBACKEND": "agg"},
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                process_group=0,
            )

    def kill(self) -> None:
        """End the worker and whatever a model started in it."""
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self.process.pid, signal.SIGKILL)


class Workers:
    """As many workers as there have been calls at once. `log` takes what they print."""

    def __init__(self, log: Path | None = None) -> None:
        self._log = log
        self._idle: list[_Worker] = []
        self._living: set[_Worker] = set()
        self._lock = threading.RLock()
        self._closed = False
        self.meanwhile: Callable[[], None] = lambda: None
        """What this process does while `call_all` waits."""

    def start_early(self, function: Callable[[], Any], *serves: type) -> None:
        """Start a worker on a function that prepares it for these types of call, and do not wait for it."""
        with self._lock:
            worker = _Worker(self._log)
            worker.knows.update(serves)
            worker.connection.send((function, None, False))
            self._living.add(worker)
            self._idle.insert(0, worker)

    def call(self, function: Callable[[], Any], log: Path | None = None) -> Any:
        """Run a function that can be pickled in a worker, and return its value. What it prints also goes to `log`."""
        before = log.stat().st_size if log and log.exists() else 0
        worker = self._take(type(function))
        try:
            worker.connection.send((function, log, True))
            # A child that a model forked can hold the connection open after the worker's death.
            while not worker.connection.poll(1):
                if worker.process.poll() is not None:
                    raise EOFError
            raised, value = worker.connection.recv()
        except (EOFError, OSError):
            raise self._death_of(worker) from None
        finally:
            self._copy(log, before)
        with self._lock:
            self._idle.append(worker)
        if raised:
            raise _RAISED.get(raised, CallFailed)(value)
        return value

    def call_all(self, calls: Sequence[Callable[[], Any]], cores: int) -> list[Any]:
        """Each call's value or its exception, in order."""
        with ThreadPoolExecutor(cores) as threads:
            try:
                futures = [threads.submit(self.call, call) for call in calls]
                if futures:
                    self.meanwhile()
                return [future.exception() or future.result() for future in futures]
            except KeyboardInterrupt:
                self.close()
                raise

    def close(self) -> None:
        with self._lock:
            self._closed = True
            while self._living:
                self._living.pop().kill()

    def _copy(self, log: Path | None, start: int) -> None:
        """Add what a call printed to the log of all calls."""
        with suppress(OSError):
            if log and self._log and log.stat().st_size > start:
                with log.open("rb") as printed, self._log.open("ab") as whole:
                    printed.seek(start)
                    whole.write(b"== %s\n" % bytes(log))
                    shutil.copyfileobj(printed, whole)

    def _take(self, kind: type) -> _Worker:
        with self._lock:
            if self._closed:
                raise Stopped
            self._living -= {worker for worker in self._idle if worker.process.poll() is not None}
            self._idle = sorted(filter(self._living.__contains__, self._idle), key=lambda worker: kind in worker.knows)
            worker = self._idle.pop() if self._idle else _Worker(self._log)
            worker.knows.add(kind)
            self._living.add(worker)
            return worker

    def _death_of(self, worker: _Worker) -> Exception:
        status = worker.process.wait()
        with self._lock:
            if self._closed:
                return Stopped()
            self._living.discard(worker)
        worker.kill()
        if status == -signal.SIGALRM:
            return TimedOut()
        if status == -signal.SIGTERM:
            return Terminated("its process was told to end (SIGTERM)")
        if status == -signal.SIGKILL:
            return OutOfMemory("its process was killed, most likely for running out of memory")
        cause = (
            f"{signal.Signals(-status).name}, {signal.strsignal(-status)}" if status < 0 else f"exit status {status}"
        )
        return CallFailed(f"its process crashed ({cause})")
