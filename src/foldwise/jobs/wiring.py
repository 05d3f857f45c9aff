"""What the Snakefile calls: the one place that knows Snakemake's objects."""

import os
import signal
import sys
import threading
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any, NoReturn

from foldwise.errors import CannotWrite, StudyError
from foldwise.jobs.console import Console
from foldwise.jobs.runner import run_job
from foldwise.jobs.session import Run, Session
from foldwise.plan.progress import everything, report_page
from foldwise.plan.schedule import REPORT, Job, schedule
from foldwise.settings.study import Study, parse_study
from foldwise.settings.study_file import load_study
from foldwise.store import layout
from foldwise.store.files import read_sealed, write_sealed
from foldwise.workers.pool import CallFailed, Stopped, Workers

RECEIPT = str(layout.receipt("{run}", "{job}"))
STAMP = str(layout.stamp("{run}"))
ANY_RUN, NO_RUN = "[0-9a-f]+", "none"

handed_over: list[Run] = []
"""The run that `foldwise run` planned before it started Snakemake in its own process."""


class CellsFailed(Exception):
    """The report is written, and names what failed."""


class FrozenRun:
    """A run as a cluster job sees it. It reads the frozen plan and never the study, which may have been edited."""

    run_pattern = ANY_RUN
    targets: tuple[str, ...] = ()

    def __init__(self, workflow: Any, workers: Workers) -> None:
        self.workflow, self.workers = workflow, workers

    def job(self, wildcards: Any) -> Job:
        return Job.model_validate_json(read_sealed(layout.frozen(wildcards.run, wildcards.get("job", REPORT))))

    def needs(self, wildcards: Any) -> list[str]:
        return [str(layout.receipt(wildcards.run, name)) for name in self.job(wildcards).needs]

    def megabytes(self, wildcards: Any, attempt: int) -> int:
        return self.job(wildcards).megabytes * 2 ** (attempt - 1)

    def minutes(self, wildcards: Any, attempt: int) -> int:
        return self.job(wildcards).minutes * 3 ** (attempt - 1)

    def work(self, wildcards: Any) -> None:
        run_job(wildcards.run, self.job(wildcards), self.workers, can_ask_for_more=self.workflow.remote_exec)

    def report(self, wildcards: Any) -> None:
        self.work(wildcards)

    def start(self) -> None:
        pass

    def rescue(self) -> None:
        pass


class MainRun(FrozenRun):
    """A run as the process that planned it sees it."""

    def __init__(self, workflow: Any, run: Run) -> None:
        super().__init__(workflow, run.session.workers)
        self.run, self.plan = run, run.plan
        self.targets = (STAMP.format(run=self.plan.key),)
        self.stopped = False
        output = workflow.output_settings
        self.is_module = not workflow.modifier.is_main_snakefile()
        listing = output.dryrun or output.verbose or self.is_module
        self.console = None if listing else Console(workflow.logger_manager.logger)
        # A larger pipeline may rerun a rule whose inputs changed. With no rule for the stamp, it stays as it is.
        self.run_pattern = NO_RUN if self.is_module and not run.remaining.report else self.plan.key
        if run.remaining.report:
            layout.stamp(self.plan.key).unlink(missing_ok=True)
        self._stop_on(signal.SIGINT)

    @cached_property
    def jobs(self) -> dict[str, Job]:
        """Made when Snakemake first asks for a job, since only then has it chosen its executor."""
        workflow = self.workflow
        force = bool(workflow.dag_settings and workflow.dag_settings.forceall)
        remaining = everything(self.plan) if force else self.run.remaining
        jobs = schedule(self.plan, remaining, workflow.nodes if self._on_cluster else None, force)
        if workflow.executor_plugin is None or workflow.output_settings.dryrun:
            return jobs
        if not remaining.report and not self.is_module:
            self.run.conclude()
        if self._on_cluster or not workflow.execution_settings.use_threads:
            for name, job in jobs.items():
                write_sealed(layout.frozen(self.plan.key, name), job.model_dump_json().encode())
        return jobs

    def job(self, wildcards: Any) -> Job:
        return self.jobs[wildcards.get("job", REPORT)]

    def start(self) -> None:
        self._stop_on(signal.SIGTERM)
        if not self._on_cluster and not self.is_module:
            # It sets a timer for each job, which wakes the scheduler in vain and keeps the process a second longer.
            self.workflow.scheduler.job_rate_limiter = None
        print(self.run.opening(), file=sys.stderr, flush=True)

    def work(self, wildcards: Any) -> None:
        self._work(self.job(wildcards))

    def report(self, wildcards: Any) -> None:
        self.work(wildcards)
        self._make_way()
        if self.run.conclude():
            raise CellsFailed(f"some cells failed; see {report_page(self.plan.outline.name)}")

    def rescue(self) -> None:
        """Write the report that a job lost by the cluster kept Snakemake from reaching."""
        if self.stopped or not self._on_cluster:
            return
        self._make_way()
        for name, job in self.jobs.items():
            if not name.startswith(("compile/", "fit/")) and not layout.receipt(self.plan.key, name).exists():
                self._work(job)
        self.run.conclude()

    def _work(self, job: Job) -> None:
        try:
            run_job(self.plan.key, job, self.workers)
        except CannotWrite as error:
            self._stop(f"{error}. Finished cells are kept: make room, and run the same command again.")
            raise
        except (CallFailed, StudyError) as error:
            self._stop(f"the report could not be written: {error}. See {layout.LOG}.")
            raise

    @property
    def _on_cluster(self) -> bool:
        return self.workflow.executor_plugin is not None and self.workflow.non_local_exec

    def _make_way(self) -> None:
        self.stopped = True
        if self.console:
            self.console.close()

    def _stop(self, message: str) -> None:
        if not self.stopped:
            self._make_way()
            print(f"foldwise: {message}", file=sys.stderr, flush=True)
        self.workers.close()
        if not self.is_module:
            self.workflow.scheduler.keepgoing = False

    def _stop_on(self, number: int) -> None:
        def interrupt(*_: Any) -> NoReturn:
            with suppress(AttributeError):  # before the scheduler exists
                self._stop("stopped. Finished cells are kept, and the same command goes on from them.")
            raise KeyboardInterrupt

        if threading.current_thread() is threading.main_thread():
            signal.signal(number, interrupt)


def join(workflow: Any, config: dict[str, Any]) -> FrozenRun:
    """The run that this Snakemake process takes part in. A bad study ends the process with status 2."""
    if not workflow.is_main_process:
        return FrozenRun(workflow, Workers())
    if handed_over:
        return MainRun(workflow, handed_over[0])
    try:
        study = _study(workflow, config)
        resources = workflow.resource_settings
        session = Session(
            resources.local_cores if resources.nodes else resources.cores, not workflow.output_settings.dryrun
        )
        return MainRun(workflow, session.prepare(study))
    except (StudyError, CannotWrite) as error:
        _leave(str(error), 2 if isinstance(error, StudyError) else 1)
    except (KeyboardInterrupt, Stopped):
        _leave("stopped.", 130)


def _leave(message: str, status: int) -> NoReturn:
    print(f"foldwise: {message}", file=sys.stderr, flush=True)
    os._exit(status)  # Snakemake would turn an exception into a traceback and status 1


def _study(workflow: Any, config: dict[str, Any]) -> Study:
    """The study file is read afresh, since Snakemake's YAML turns `no` into false and merges files deeply."""
    if not workflow.modifier.is_main_snakefile():
        settings = dict(config)
        path = settings.pop("study", None)
        return load_study(path, settings) if path else parse_study(settings, Path.cwd(), "study", "the module's config")
    overrides = dict(workflow.config_settings.config)
    files = [overrides.pop("study")] if "study" in overrides else workflow.overwrite_configfiles
    if len(files) > 1:
        raise StudyError("--configfile takes one study file. Change single keys with --config, as in seed=2.")
    default = Path(workflow.current_basedir.get_path_or_uri(secret_free=True)).parent / "config/config.yaml"
    return load_study(files[0] if files else default, overrides)
