"""The job behind each file of a plan: its inputs, its calls and its resources. Snakemake joins them into a graph."""

import os
import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from math import ceil
from pathlib import Path

from foldwise.jobs.calls import Draw, Evaluate, Explain, Fit, Job, Report
from foldwise.jobs.session import source_of
from foldwise.jobs.surveying import preparation
from foldwise.jobs.upkeep import RECEIPT, Holdings
from foldwise.plan.records import Block, Cell, PlannedPanel, ReportOrder
from foldwise.plan.survey import Dataset
from foldwise.settings.outline import Outline
from foldwise.settings.schemes import Inference
from foldwise.store.files import write_json
from foldwise.store.keys import key_of

MANY_BLOCKS = 1000
"""Beyond this, scheduling would cost more than the cheap blocks do, so those are bundled."""
LOCAL_JOBS = 400
LOCAL_SECONDS = 2.0
CLUSTER_SECONDS = (60.0, 1800.0)
BLOCK_OVERHEAD_SECONDS = 0.01
SLACK = 5
"""How many times its estimate a cluster job may take."""
START_MINUTES = 10


class Graph:
    def __init__(self, holdings: Holdings, nodes: int | None = None, refit: bool = False) -> None:
        """`nodes` is how many jobs a cluster runs at once. `refit` says that stored blocks are fitted again too."""
        self.holdings, self.plan, self.nodes, self.refit = holdings, holdings.plan, nodes, refit
        self.folder = self.plan.folder
        self._blocks = {block.path: (cell, block) for cell in self.plan.cells for block in cell.blocks}
        self._old_receipts = holdings.receipts()
        self.bundles = dict(self._bundles()) if nodes or len(self._blocks) > MANY_BLOCKS else {}
        """The blocks that share a job, by that job's output."""
        self._receipt_of = {path: receipt for receipt, paths in self.bundles.items() for path in paths}

        self._makers: dict[Path, Callable[[], Job]] = {self.folder.page: self._report}
        self._makers |= {
            self.folder.table(each.name): partial(self._prepare, each) for each in self.plan.survey.datasets
        }
        self._makers |= {path: partial(self._fit, [path]) for path in self._blocks}
        self._makers |= {receipt: partial(self._fit, paths, receipt) for receipt, paths in self.bundles.items()}
        for panel in self.plan.panels:
            self._makers[panel.evaluation] = partial(self._evaluate, panel)
            if panel.explanation:
                self._makers[panel.explanation] = partial(self._explain, panel)
            self._makers |= {path: partial(self._draw, panel, path) for path in panel.drawings}

    def job(self, output: Path) -> Job | None:
        return self._makers[output]() if output in self._makers else None

    def settle_receipts(self) -> None:
        """Leave a receipt for each bundle whose blocks are all stored, and no other."""
        done = {receipt for receipt, paths in self.bundles.items() if all(map(self.holdings.find, paths))}
        for receipt in self._old_receipts:
            if receipt not in done or not self._old_receipts[receipt]:
                receipt.unlink()
        for receipt in done:
            if not receipt.exists():
                self._fit(self.bundles[receipt], receipt).write_receipt()
                os.utime(receipt, (1, 1))  # It brings no news, so it should set off no job.

    def order_report(self) -> None:
        """Write the report's input anew, which tells Snakemake that the report is out of date."""
        plan, path = self.plan, self.folder.plan(self.plan.key)
        order = ReportOrder(
            key=plan.key,
            outline=plan.outline,
            problems=tuple(plan.problems),
            panels=tuple(
                (each.dataset.name, each.scheme.name, each.evaluation, each.explanation, each.drawings)
                for each in plan.panels
            ),
            ordered_at=time.time(),
        )
        write_json(path, order.model_dump(mode="json"))
        if self.folder.page.exists() and self.folder.page.stat().st_mtime >= path.stat().st_mtime:
            os.utime(self.folder.page, (1, 1))  # It was written by a clock that is ahead.

    def _prepare(self, dataset: Dataset) -> Job:
        call = preparation(dataset.request).model_copy(update={"output": self.folder.table(dataset.name)})
        return Job(inputs={"data": tuple(call.digests)}, calls=(call,))

    def _fit(self, paths: Sequence[Path], receipt: Path | None = None) -> Job:
        folder, timeout = self.plan.study.folder, self.plan.study.top.timeout
        blocks = [self._blocks[path] for path in paths]
        seconds = sum(_seconds(*each) for each in blocks)
        return Job(
            inputs={"table": tuple(map(self.folder.table, sorted({cell.dataset for cell, _ in blocks})))},
            calls=tuple(Fit(output=b.path, cell=cell, block=b, folder=folder, timeout=timeout) for cell, b in blocks),
            receipt=receipt,
            resumes=receipt is not None and not self.refit,
            megabytes=ceil(max(cell.asked_megabytes or cell.megabytes for cell, _ in blocks)),
            minutes=ceil(blocks[0][0].asked_minutes or START_MINUTES + (SLACK * seconds + (timeout or 0)) / 60),
        )

    def _evaluate(self, panel: PlannedPanel) -> Job:
        predictions = tuple(dict.fromkeys(self._receipt_of.get(path, path) for path in panel.files()))
        summary, settings = panel.dataset.summary, panel.scheme.settings
        tested = (summary.rows + summary.test_rows) * settings.get("repeats", settings.get("samples", 5))
        if panel.scheme.declared.inference is Inference.NESTED:
            tested *= settings["folds"]
        stored = len(panel.models) * tested * (len(summary.classes) + 4) * 8 / 1e6
        return Job(
            inputs={"table": (self.folder.table(panel.dataset.name),), "predictions": predictions},
            calls=(
                Evaluate(
                    output=panel.evaluation,
                    panel=panel.model_copy(update={"explaining": ()}),
                    outline=self._outline_of(panel),
                ),
            ),
            megabytes=ceil(self._blocks[panel.files()[0]][0].megabytes + 3 * stored),
        )

    def _explain(self, panel: PlannedPanel) -> Job:
        assert panel.explanation is not None
        study, cells = self.plan.study, [cell for _, cell in panel.explaining]
        seconds = max(_seconds(cell, cell.blocks[0]) for cell in cells)
        return Job(
            inputs={"table": (self.folder.table(panel.dataset.name),), "tables": (panel.evaluation,)},
            calls=(Explain(output=panel.explanation, panel=panel, folder=study.folder, timeout=study.top.timeout),),
            megabytes=ceil(max(cell.asked_megabytes or cell.megabytes for cell in cells)),
            minutes=ceil(max(START_MINUTES + SLACK * seconds / 60, *(cell.asked_minutes or 0 for cell in cells))),
        )

    def _draw(self, panel: PlannedPanel, output: Path) -> Job:
        outline, share = self._outline_of(panel), (panel.drawings.index(output), len(panel.drawings))
        sources = {"evaluation": panel.evaluation, "explanation": panel.explanation}
        call = Draw.model_validate(
            {"output": output, "scheme": panel.scheme.name, "outline": outline, "share": share} | sources
        )
        return Job(inputs={"tables": tuple(filter(None, sources.values()))}, calls=(call,))

    def _report(self) -> Job:
        order, panels = self.folder.plan(self.plan.key), self.plan.panels
        inputs = {
            "plan": (order,),
            "tables": tuple(path for panel in panels for path in (panel.evaluation, panel.explanation) if path),
            "figures": tuple(path for panel in panels for path in panel.drawings),
        }
        return Job(
            inputs=inputs, calls=(Report(output=self.folder.page, plan=order, source=source_of(self.plan.study)),)
        )

    def _outline_of(self, panel: PlannedPanel) -> Outline:
        return self.plan.outline.model_copy(update={"datasets": (panel.dataset,), "study": {}, "versions": {}})

    def _bundles(self) -> Iterator[tuple[Path, list[Path]]]:
        """Finished bundles stay as they are, since Snakemake may rerun a job whose list of inputs has changed."""
        stored = {} if self.refit else {path: None for path in self._blocks if self.holdings.find(path)}
        due = [path for path in self._blocks if path not in stored]
        for receipt, paths in self._old_receipts.items():
            if paths and stored.keys() >= set(paths):
                yield receipt, paths
                for path in paths:
                    del stored[path]
        for paths in (*self._shares(due), *self._shares(list(stored))):
            if len(paths) > 1:
                home = paths[0].parent.with_name(f"{paths[0].parent.name}+{len(paths) - 1}")
                yield home / f"_{key_of([str(path) for path in paths])}{RECEIPT}", paths

    def _shares(self, paths: list[Path]) -> Iterator[list[Path]]:
        """The blocks in order, cut into shares that are worth a job. A model that asks for resources shares none."""
        total = sum(_seconds(*self._blocks[path]) for path in paths)
        if self.nodes:
            target = min(max(total / (2 * self.nodes), CLUSTER_SECONDS[0]), CLUSTER_SECONDS[1])
        else:
            target = min(total / LOCAL_JOBS, LOCAL_SECONDS)
        share: list[Path] = []
        seconds = 0.0
        for cell, block in map(self._blocks.__getitem__, paths):
            if cell.asked_megabytes or cell.asked_minutes:
                continue
            if seconds + _seconds(cell, block) > target:
                yield share
                share, seconds = [], 0.0
            share.append(block.path)
            seconds += _seconds(cell, block)
        yield share


def _seconds(cell: Cell, block: Block) -> float:
    return BLOCK_OVERHEAD_SECONDS + cell.seconds * (block.stop - block.start)
