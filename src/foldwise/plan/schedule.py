"""The jobs that finish a plan: blocks bundled to a useful size, then one job a panel, then the report."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from math import ceil
from pathlib import Path
from typing import Any

from foldwise.plan.planning import Plan
from foldwise.plan.progress import Remaining
from foldwise.plan.records import Cell, PanelPlan
from foldwise.settings.base import Settings
from foldwise.store import layout
from foldwise.store.keys import key_of
from foldwise.trees.kernels import location

LOCAL_JOBS = 400
"""Beyond this many blocks, scheduling would cost more than the cheap ones do, so those are bundled."""
LOCAL_SECONDS = 2.0
CLUSTER_SECONDS = (60.0, 1800.0)
BLOCK_OVERHEAD_SECONDS = 0.01
SLACK = 5
"""How many times its estimate a cluster job may take."""
START_MINUTES = 10
REPORT = "report"


class Call(Settings):
    """One call of a worker."""

    function: str
    arguments: tuple[Any, ...]
    blame: str
    """The key of the cell or panel that fails if the call does. Its later calls are then left out."""
    output: str | None = None
    """A file that makes the call needless, as when a cluster retries a job."""


class Job(Settings):
    calls: tuple[Call, ...]
    needs: tuple[str, ...] = ()
    megabytes: int = 3000
    minutes: int = 30
    seconds: float = 0.0
    timeout: float | None = None


@dataclass(frozen=True)
class _Block:
    cell: Cell
    start: int
    stop: int
    label: str
    megabytes: float | None
    minutes: float | None

    @property
    def path(self) -> Path:
        return layout.block(self.cell.key, self.start, self.stop)

    @property
    def seconds(self) -> float:
        return BLOCK_OVERHEAD_SECONDS + self.cell.seconds * (self.stop - self.start)


def schedule(plan: Plan, remaining: Remaining, nodes: int | None, force: bool = False) -> dict[str, Job]:
    """The jobs by name, in an order that meets their needs. `nodes` is how many a cluster runs at once."""
    blocks = []
    for cell in plan.cells.values():
        label, wishes = plan.wishes[cell.key]
        blocks += [_Block(cell, *bounds, label, wishes.memory, wishes.minutes) for bounds in cell.bounds]
    blocks = [block for block in blocks if block.path in remaining.blocks]

    jobs: dict[str, Job] = {}
    if any(block.cell.code.uses_kernels for block in blocks) and not location.is_warm():
        for part in location.PARTS:
            jobs[f"compile/{part}"] = Job(
                calls=(Call(function="foldwise.trees.kernels.warm:warm", arguments=(part,), blame="compile"),)
            )
    compiling = tuple(jobs)

    makers = defaultdict(set)
    for bundle in _bundles(blocks, nodes):
        more = f"+{len(bundle) - 1}" if len(bundle) > 1 else ""
        name = _name("fit", bundle[0].label + more, [str(block.path) for block in bundle])
        needs = compiling if any(block.cell.code.uses_kernels for block in bundle) else ()
        jobs[name] = _fit_job(plan, bundle, needs, force)
        for block in bundle:
            makers[block.cell.key].add(name)

    evaluated, drawn = ({id(panel) for panel in panels} for panels in (remaining.to_evaluate, remaining.to_draw))
    for panel in plan.panels:
        steps = [step for step, due in (("evaluate", evaluated), ("draw", drawn)) if id(panel) in due]
        if steps:
            fits = {name for *_, stored in panel.sources() for key, _ in stored.blocks() for name in makers[key]}
            name = _name("figures", f"{panel.dataset.name}/{panel.scheme.name}", panel.key)
            jobs[name] = _panel_job(plan, panel, steps, tuple(sorted(fits)))

    arguments = (
        plan.key,
        plan.outline.model_dump(mode="json"),
        [panel.model_dump(mode="json", exclude_defaults=True) for panel in plan.panels],
        [problem.model_dump() for problem in plan.problems],
    )
    publish = Call(function="foldwise.jobs.publish:publish_study", arguments=arguments, blame=REPORT)
    return jobs | {REPORT: Job(calls=(publish,), needs=tuple(jobs))}


def _bundles(blocks: list[_Block], nodes: int | None) -> Iterator[list[_Block]]:
    total = sum(block.seconds for block in blocks)
    if nodes is None:
        target = min(total / LOCAL_JOBS, LOCAL_SECONDS) if len(blocks) > LOCAL_JOBS else 0.0
    else:
        target = min(max(total / (2 * nodes), CLUSTER_SECONDS[0]), CLUSTER_SECONDS[1])
    bundle: list[_Block] = []
    seconds = 0.0
    for block in blocks:
        if block.megabytes or block.minutes:
            yield [block]
            continue
        if bundle and seconds + block.seconds > target:
            yield bundle
            bundle, seconds = [], 0.0
        bundle.append(block)
        seconds += block.seconds
    if bundle:
        yield bundle


def _fit_job(plan: Plan, bundle: list[_Block], needs: tuple[str, ...], force: bool) -> Job:
    timeout = plan.study.top.timeout
    seconds = sum(block.seconds for block in bundle)
    calls = (
        Call(
            function="foldwise.jobs.fit:fit_block",
            arguments=(block.cell.model_dump(mode="json"), block.start, block.stop, str(plan.study.folder), timeout),
            blame=block.cell.key,
            output=None if force else str(block.path),
        )
        for block in bundle
    )
    return Job(
        calls=tuple(calls),
        needs=needs,
        megabytes=ceil(max(block.megabytes or block.cell.megabytes for block in bundle)),
        minutes=ceil(bundle[0].minutes or START_MINUTES + (SLACK * seconds + (timeout or 0)) / 60),
        seconds=seconds,
        timeout=timeout,
    )


def _panel_job(plan: Plan, panel: PanelPlan, steps: list[str], needs: tuple[str, ...]) -> Job:
    outline = plan.outline.model_copy(update={"datasets": (panel.dataset,), "study": {}, "versions": {}})
    arguments = panel.model_dump(mode="json", exclude_defaults=True), outline.model_dump(mode="json")
    calls = (
        Call(function=f"foldwise.jobs.{step}:{step}_panel", arguments=arguments, blame=panel.key) for step in steps
    )
    cells = [plan.cells[key] for stored in panel.models.values() for key in dict(stored.blocks())]
    summary = panel.dataset.summary
    tested = (summary.rows + summary.test_rows) * panel.scheme.settings.get(
        "repeats", panel.scheme.settings.get("samples", 5)
    )
    predictions = len(cells) * tested * (len(summary.classes) + 4) * 8 / 1e6
    return Job(calls=tuple(calls), needs=needs, megabytes=ceil(cells[0].megabytes + 3 * predictions))


def _name(rule: str, label: str, content: Any) -> str:
    """A name to read in `snakemake -n`, made of harmless characters."""
    readable = re.sub(r"[^A-Za-z0-9_.+-]+", "_", label.replace("/", "."))[:100]
    return f"{rule}/{readable}-{key_of(content)[:10]}"
