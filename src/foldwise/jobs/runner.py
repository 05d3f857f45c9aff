"""Running a job's calls, so that what fails is one cell and never its neighbours."""

from pathlib import Path

from foldwise.errors import StudyError
from foldwise.plan.schedule import REPORT, Job
from foldwise.store import layout
from foldwise.store.files import is_whole, write_json
from foldwise.workers.pool import CallFailed, OutOfMemory, Terminated, TimedOut, Workers


def run_job(run: str, job: Job, workers: Workers, can_ask_for_more: bool = False) -> None:
    """Record each failure for the report. Where a cluster can retry with more memory or time, a lack raises."""
    short_of_memory = set()
    for call in job.calls:
        record = layout.failure(run, call.blame)
        if record.exists() or call.blame in short_of_memory or (call.output and is_whole(Path(call.output))):
            continue
        try:
            workers.call(call.function, *call.arguments)
        except (CallFailed, StudyError) as error:
            if call.blame == REPORT or (isinstance(error, Terminated) and can_ask_for_more):
                raise
            if isinstance(error, OutOfMemory) and can_ask_for_more:
                short_of_memory.add(call.blame)
            else:
                late = isinstance(error, TimedOut) and job.timeout
                write_json(record, f"a fit passed the timeout of {job.timeout:g} seconds" if late else str(error))
    if short_of_memory:
        raise OutOfMemory("the job ran out of memory")
