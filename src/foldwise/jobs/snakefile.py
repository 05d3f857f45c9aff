"""What the Snakefile calls: the one adapter to Snakemake."""

import json
import logging
import os
import re
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import Any, NoReturn

from snakemake.io import ancient
from snakemake.logging import logger
from snakemake.settings.types import SchedulingSettings
from tqdm import tqdm

from foldwise.errors import CannotWrite, StudyError
from foldwise.jobs.calls import Draw, Evaluate, Explain, Job
from foldwise.jobs.graph import Graph
from foldwise.jobs.launch import REQUEST, conclude
from foldwise.jobs.session import Session, source_of
from foldwise.jobs.slurm import partition_limits, remember_jobs
from foldwise.jobs.upkeep import Holdings
from foldwise.settings.requests import named_files
from foldwise.settings.study import Study, parse_study
from foldwise.settings.study_file import load_study
from foldwise.store import layout
from foldwise.store.files import read_failure, read_json, write_json
from foldwise.store.keys import key_of
from foldwise.store.report_files import make_room
from foldwise.workers.pool import CallFailed, Stopped, Workers

KEYED_BY_CONTENT = ("data", "table")
"""Inputs whose content is in the output's key, so that their times say nothing."""
BAR = "{percentage:3.0f}% |{bar}| {n_fmt}/{total_fmt} jobs, {elapsed}"


class CellsFailed(Exception):
    """The report is written, and names what failed."""


class SpawnedRun:
    """A run as a cluster job sees it. It does its frozen job, whatever has become of the study since."""

    study_pattern = "[^/]+"

    def __init__(self, workflow: Any, name: str, workers: Workers) -> None:
        self.workflow, self.workers = workflow, workers
        self.folder = layout.StudyFolder(name)
        # To Snakemake, a brace in a path begins a wildcard.
        self.page = str(self.folder.path / "page.done" if "{" in name else self.folder.page)

    def inputs(self, output: str) -> Callable[[Any], dict[str, list[str]]]:
        """The input function of the rule with this output."""
        return lambda wildcards: self.files_read(_filled(output, wildcards))

    def files_read(self, output: str) -> dict[str, list[str]]:
        """None here, or Snakemake would build the graph above the job. The process that spawned it saw to them."""
        return {}

    def resources(self, output: str) -> dict[str, Callable[..., int]]:
        return {
            "mem_mb": lambda wildcards, attempt: self.job(_filled(output, wildcards)).request(attempt)[0],
            "runtime": lambda wildcards, attempt: self.job(_filled(output, wildcards)).request(attempt)[1],
        }

    def job(self, output: str) -> Job:
        return Job.model_validate(read_json(_frozen(output)))

    def make(self, output: str, log: str) -> None:
        self.job(output).run(self.workers, Path(log), can_ask_for_more=self.workflow.remote_exec)

    def awaited_files(self, wildcards: Any) -> list[str]:
        return []

    def read_data(self) -> None:
        pass

    def conclude(self) -> None:
        if conclude(self.folder):
            raise CellsFailed(f"some cells failed; see {self.folder.page.absolute()}")
        write_json(self.folder.complete, self.page)

    def start(self) -> None:
        pass

    def rescue(self) -> None:
        pass


class MainRun(SpawnedRun):
    """A run as the process that plans it sees it. It plans when Snakemake first asks for a job."""

    def __init__(self, workflow: Any, checkpoints: Any, study: Study, session: Session) -> None:
        super().__init__(workflow, study.name, session.workers)
        self.checkpoints, self.study, self.session = checkpoints, study, session
        self.study_pattern = re.escape(self.folder.slug)
        self.is_module = _is_module(workflow)
        self.jobs: dict[str, Job] = {}
        """Those that Snakemake has asked for, by output."""
        self.stopped = False
        settings = workflow.output_settings
        self.progress = None if settings.dryrun or settings.verbose or self.is_module else _Progress()
        if not self.is_module:
            self._stop_on(signal.SIGINT)

    def job(self, output: str) -> Job:
        if output not in self.jobs:
            if self._awaited:
                self.checkpoints.await_data.get()
            if (job := self._graph.job(self.folder.page if output == self.page else Path(output))) is None:
                raise StudyError(f"the study makes no {output}. `snakemake --summary` lists its files.")
            job = job.model_copy(update=self._limits)
            if self._executes and (self._nodes or not self.workflow.execution_settings.use_threads):
                write_json(_frozen(output), job.model_dump(mode="json"))
            self.jobs[output] = job
        return self.jobs[output]

    def files_read(self, output: str) -> dict[str, list[str]]:
        files = {}
        for name, paths in self.job(output).inputs.items():
            spelt = [self._spelt(path) for path in paths if "{" not in str(path)]
            files[name] = list(map(ancient, spelt)) if name in KEYED_BY_CONTENT else spelt
        return files

    def awaited_files(self, wildcards: Any) -> list[str]:
        return list(self._awaited.values())

    def read_data(self) -> None:
        """Data that turn out to be bad fail this job, rather than the building of the graph."""
        try:
            self.session.plan(self.study)
        except StudyError as error:
            self._stop(str(error))
            raise

    def start(self) -> None:
        self._stop_on(signal.SIGTERM)
        if self.jobs:
            print(self._graph.holdings.opening(), file=sys.stderr, flush=True)

    def make(self, output: str, log: str) -> None:
        self._run(self.job(output), Path(log))
        # Within a study a failure is news for the report. Asked for by name, the file is all that is wanted.
        targets = map(os.path.relpath, self.workflow.dag_settings.targets)
        if output in targets and (reason := read_failure(Path(output))):
            raise CallFailed(reason)

    def conclude(self) -> None:
        self._make_way()
        super().conclude()

    def rescue(self) -> None:
        """Write the report that a job lost by the cluster kept Snakemake from reaching."""
        if self.stopped or not self._nodes or self.page not in self.jobs:
            return
        self._make_way()
        for stage in (Evaluate, Explain, Draw):
            for output, job in self.jobs.items():
                if isinstance(job.calls[0], stage) and not Path(output).exists():
                    self._run(job, None)
        self._run(self.jobs[self.page], None)
        conclude(self.folder)

    @cached_property
    def _awaited(self) -> dict[Path, str]:
        """The data files that a rule makes. The plan waits for them at a checkpoint."""
        spellings = ((path, name) for path in named_files(self.study) for name in (str(path), os.path.relpath(path)))
        awaited = {path: name for path, name in spellings if any(r.is_producer(name) for r in self.workflow.rules)}
        if not all(path.exists() for path in awaited):
            self.folder.data_made.unlink(missing_ok=True)
        return awaited

    @cached_property
    def _graph(self) -> Graph:
        with _leaving_on_faults():
            # A dry run beside a real one must not pull files from under it.
            is_alone = self.session.lock(wait=self._executes)
            if self._executes:
                self.session.begin_run()
            holdings = Holdings(self.session.plan(self.study))
            is_published = holdings.is_published()
            holdings.restore()
            holdings.link_tables()
            if is_alone and not is_published:
                holdings.discard_stale()
            forced = self.workflow.dag_settings
            refit = forced.forceall or any(name.endswith("fit") for name in forced.forcerun)
            graph = Graph(holdings, self._nodes, refit)
            if is_alone:
                graph.settle_receipts()
            if (is_alone and not is_published) or not self.folder.plan(holdings.plan.key).exists():
                graph.order_report()
            if self._executes and not is_published:
                known = (read_json(self.folder.publication) or {}).get("files", ())
                make_room(self.folder.report, source_of(self.study), named_files(self.study), known)
                self.folder.publication.unlink(missing_ok=True)
                holdings.set_aside_others()
            if self._executes and not self._nodes and not self.is_module:
                _lift_usual_rate_limit(self.workflow.scheduling_settings)
            if self._on_slurm:
                remember_jobs(layout.FROZEN.absolute() / "slurm")
        is_idle = is_published and self.folder.complete.exists() and not (forced.forceall or forced.forcerun)
        if is_idle and self._executes and not self.is_module:
            conclude(self.folder)
        return graph

    @cached_property
    def _limits(self) -> dict[str, int | None]:
        if not self._on_slurm:
            return {}
        defaults = getattr(self.workflow.resource_settings.default_resources, "args", ())
        named = [name for each in defaults if each.startswith("slurm_partition=") for name in re.split("[=,'\"]", each)]
        return dict(zip(("most_minutes", "most_megabytes"), partition_limits(named), strict=True))

    @property
    def _on_slurm(self) -> bool:
        return self._executes and self.workflow.executor_plugin.name == "slurm"

    @property
    def _executes(self) -> bool:
        """False where Snakemake only lists or draws the jobs."""
        return self.workflow.executor_plugin is not None and not self.workflow.output_settings.dryrun

    @property
    def _nodes(self) -> int | None:
        return self.workflow.nodes if self.workflow.non_local_exec else None

    def _spelt(self, path: Path) -> str:
        """A data file as the rule that makes it spells it, or else from the working directory."""
        return (self._awaited.get(path) or os.path.relpath(path)) if path.is_absolute() else str(path)

    def _run(self, job: Job, log: Path | None) -> None:
        try:
            job.run(self.workers, log)
        except CannotWrite as error:
            self._stop(f"{error}. Finished cells are kept: make room, and run the same command again.")
            raise
        except (CallFailed, StudyError) as error:
            self._stop(f"{job.calls[0].output} could not be written: {error}. See {layout.LOG}.")
            raise

    def _make_way(self) -> None:
        self.stopped = True
        if self.progress:
            self.progress.close()

    def _stop(self, message: str) -> None:
        """With the workers closed, each job that is left fails at once."""
        if not self.stopped:
            self._make_way()
            print(f"foldwise: {message}", file=sys.stderr, flush=True)
        self.workers.close()

    def _stop_on(self, number: int) -> None:
        def interrupt(*_: Any) -> NoReturn:
            self._stop("stopped. Finished cells are kept, and the same command goes on from them.")
            raise KeyboardInterrupt

        if threading.current_thread() is threading.main_thread():
            signal.signal(number, interrupt)


class _Progress(logging.Filter):
    """One progress bar in place of Snakemake's page of log per job. Its log file keeps the rest."""

    def __init__(self) -> None:
        super().__init__()
        self.muted = False
        self._bar: Any = None
        for handler in logger.handlers:
            if handler.name == "DefaultStreamHandler":
                handler.filters.insert(0, self)

    def filter(self, record: logging.LogRecord) -> bool:
        if getattr(record, "event", None) == "progress" and not self.muted:
            if self._bar is None:
                self._bar = tqdm(disable=None, leave=False, bar_format=BAR)
            self._bar.total = vars(record)["total"]
            self._bar.update(vars(record)["done"] - self._bar.n)
        return record.levelno >= logging.WARNING and not self.muted

    def close(self) -> None:
        """Make way for foldwise's own last words."""
        self.muted = True
        if self._bar is not None:
            self._bar.close()


def join(workflow: Any, config: dict[str, Any], checkpoints: Any) -> SpawnedRun:
    """The run that this Snakemake process takes part in. A bad study ends the process with status 2."""
    if not workflow.is_main_process:
        name = "spawned"
        if workflow.subprocess_exec or REQUEST not in config:  # Its job may write or read a path with the study's name.
            with suppress(StudyError):
                name = _study(workflow, config, Session()).name
        return SpawnedRun(workflow, name, Workers(layout.LOG.absolute()))
    with _leaving_on_faults():
        resources = workflow.resource_settings
        session = Session(resources.local_cores if resources.nodes else resources.cores)
        return MainRun(workflow, checkpoints, _study(workflow, config, session), session)


def _study(workflow: Any, config: dict[str, Any], session: Session) -> Study:
    """The study file is read afresh, since Snakemake's YAML turns `no` into false and merges files deeply."""
    if _is_module(workflow):
        settings = dict(config)
        path = settings.pop("study", None)
        return load_study(path, settings) if path else parse_study(settings, Path.cwd(), "study", "the module's config")
    overrides = dict(workflow.config_settings.config)
    if REQUEST in overrides:
        return session.study(*json.loads(Path(overrides[REQUEST]).read_text()))
    files = [overrides.pop("study")] if "study" in overrides else workflow.overwrite_configfiles
    if len(files) > 1:
        raise StudyError("--configfile takes one study file. Change single keys with --config, as in seed=2.")
    default = Path(workflow.current_basedir.get_path_or_uri(secret_free=True)).parent / "config/config.yaml"
    return load_study(files[0] if files else default, overrides)


def _lift_usual_rate_limit(settings: SchedulingSettings) -> None:
    """Snakemake's default limit spares a cluster's queue. On one machine it only costs, and no flag turns it off.

    Under it, each job that has ended goes on waking the scheduler once a second, which soon takes a whole core.
    """
    if (limit := settings.max_jobs_per_timespan) and (limit.max_jobs, limit.timespan) == (100, 1):
        settings.max_jobs_per_timespan = None


def _is_module(workflow: Any) -> bool:
    return not workflow.modifier.is_main_snakefile()


@contextmanager
def _leaving_on_faults() -> Iterator[None]:
    """Snakemake would turn an exception into a traceback and status 1."""
    try:
        yield
    except (StudyError, CannotWrite) as error:
        print(f"foldwise: {error}", file=sys.stderr, flush=True)
        os._exit(2 if isinstance(error, StudyError) else 1)
    except (KeyboardInterrupt, Stopped):
        os._exit(130)


def _filled(output: str, wildcards: Any) -> str:
    return output.format_map(dict(wildcards.items())) if wildcards else output


def _frozen(output: str) -> Path:
    return layout.FROZEN / f"{key_of(output)}.json"
