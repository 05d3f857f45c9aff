"""The worker's side: answering calls until the parent goes."""

import fcntl
import gc
import os
import signal
import sys
import threading
import traceback
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection, wait
from pathlib import Path
from typing import Any

from foldwise.errors import CannotWrite, StudyError

MESSAGE_LENGTH = 1000


def serve(connection: Connection) -> None:
    usual = os.dup(2)
    while True:
        function, log, is_awaited = connection.recv()
        with suppress(OSError), log.open("ab") if log else open(usual, "wb", closefd=False) as output:
            for descriptor in (1, 2):
                os.dup2(output.fileno(), descriptor)
        answer = _answer(function)
        if is_awaited:
            connection.send(answer)


def _answer(function: Callable[[], Any]) -> tuple[str | None, Any]:
    try:
        return None, function()
    except (StudyError, CannotWrite) as error:
        return "StudyError" if isinstance(error, StudyError) else "CannotWrite", str(error)
    except MemoryError:
        return "MemoryError", "it ran out of memory"
    except BaseException as error:  # a model may call sys.exit
        with suppress(OSError):
            traceback.print_exc()
        return "other", " ".join(f"{type(error).__name__}: {error}".split())[:MESSAGE_LENGTH]


def _die_with_parent(lifeline: int) -> None:
    """End this process group when the parent's end of the pipe closes, as it does however the parent dies."""
    if sys.platform == "linux":
        # The kernel sends the signal, so this works even while compiled code holds the interpreter.
        fcntl.fcntl(lifeline, fcntl.F_SETOWN, -os.getpgrp())
        fcntl.fcntl(lifeline, fcntl.F_SETSIG, signal.SIGKILL)
        fcntl.fcntl(lifeline, fcntl.F_SETFL, os.O_ASYNC)
        if wait([lifeline], 0):  # It closed while this process was starting.
            os.killpg(0, signal.SIGKILL)
    else:

        def watch() -> None:
            os.read(lifeline, 1)
            os.killpg(0, signal.SIGKILL)

        threading.Thread(target=watch, daemon=True).start()


if __name__ == "__main__":
    _die_with_parent(int(sys.argv[2]))
    with suppress(OSError):  # when memory runs out, Linux should kill a worker rather than the run
        Path("/proc/self/oom_score_adj").write_text("1000")
    gc.set_threshold(20_000)  # Imports make many objects and little garbage.
    with suppress(EOFError, ConnectionError):
        serve(Connection(int(sys.argv[1])))
