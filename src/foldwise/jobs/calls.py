"""What a worker can be asked to do, and the jobs that are lists of such calls.

A call is a record, so that it can be frozen for a cluster. Each imports its function only as it runs, which keeps the
numeric libraries out of the process that plans and schedules.
"""

from pathlib import Path
from typing import Any

from foldwise.errors import StudyError
from foldwise.jobs.head_start import import_plotting
from foldwise.plan.records import Block, Cell, PlannedPanel
from foldwise.settings.base import Settings
from foldwise.settings.datasets import Request
from foldwise.settings.outline import Outline
from foldwise.store.files import conditions_of, inherited, link, read_failure, write_failure, write_json
from foldwise.workers.pool import CallFailed, OutOfMemory, Terminated, TimedOut, Workers


class Call(Settings):
    output: Path

    def __call__(self) -> None:
        raise NotImplementedError

    def __reduce__(self) -> Any:
        """A worker gets the same plain values here as on a cluster."""
        return type(self).model_validate, (self.model_dump(mode="json"),)

    def fails_with(self) -> list[Path] | None:
        """The files whose failure is this call's too. None where the run cannot go on without the call."""
        return None


class CheckModel(Call):
    """Try a model's import and its `params`, and store what that shows."""

    type: str
    params: dict[str, Any]
    folder: Path

    def __call__(self) -> None:
        from foldwise.jobs.own_code import check_model

        write_json(self.output, check_model(self.type, self.params, self.folder).model_dump())


class CheckFont(Call):
    font: str

    def __call__(self) -> None:
        from foldwise.report.style import check_font

        check_font(self.font)
        write_json(self.output, self.font)


class Prepare(Call):
    """Read a dataset into `table`, and store its facts. An `output` elsewhere gets the table under a second name."""

    request: Request
    digests: dict[Path, str]
    table: Path
    facts: Path

    def __call__(self) -> None:
        from foldwise.jobs.prepare_table import prepare_table

        write_json(self.facts, prepare_table(self.request, self.digests, self.table).model_dump(mode="json"))
        if self.output != self.facts:
            link(self.table, self.output)


class Fit(Call):
    cell: Cell
    block: Block
    folder: Path
    timeout: float | None

    def __call__(self) -> None:
        from foldwise.jobs.fit_block import fit_block

        if self.cell.code.uses_kernels:
            from foldwise.trees.kernels.warm import warm

            warm()  # so that loading them counts as no fit's time
        fit_block(self.cell, self.block, self.folder, self.timeout)

    def fails_with(self) -> list[Path]:
        return [block.path for block in self.cell.blocks]


class Evaluate(Call):
    panel: PlannedPanel
    outline: Outline

    def __call__(self) -> None:
        from foldwise.jobs.evaluate_panel import evaluate_panel

        evaluate_panel(self.panel, self.outline)

    def fails_with(self) -> list[Path]:
        return []


class Explain(Call):
    panel: PlannedPanel
    folder: Path
    timeout: float | None

    def __call__(self) -> None:
        from foldwise.jobs.explain import chosen_cells, write_explanation

        cells = list(chosen_cells(self.panel))
        for _, cell in cells:
            (block,) = cell.blocks
            # One that depends on outside files is made again, since those may have changed.
            if conditions_of(block.path, thorough=True) != {}:
                Fit(output=block.path, cell=cell, block=block, folder=self.folder, timeout=self.timeout)()
        write_explanation(self.output, self.panel, cells)

    def fails_with(self) -> list[Path]:
        return [self.panel.evaluation]


class Draw(Call):
    evaluation: Path
    explanation: Path | None
    scheme: str
    outline: Outline
    share: tuple[int, int]

    def __call__(self) -> None:
        from foldwise.jobs.write_report import draw_stored

        if self.outline.figures.formats:
            import_plotting()
        sources = [path for path in (self.evaluation, self.explanation) if path]
        write_json(self.output, draw_stored(sources, self.scheme, self.outline, self.share), inherited(sources))

    def fails_with(self) -> list[Path]:
        return [self.evaluation]


class Report(Call):
    plan: Path
    source: str

    def __call__(self) -> None:
        from foldwise.jobs.write_report import report_study

        report_study(self.plan, self.source)


class Job(Settings):
    """What one job of Snakemake reads, does and asks of a cluster."""

    inputs: dict[str, tuple[Path, ...]]
    calls: tuple[Prepare | Fit | Evaluate | Explain | Draw | Report, ...]
    receipt: Path | None = None
    """The output of a bundle of blocks, which lists them."""
    resumes: bool = False
    """Whether to keep the outputs that are there, as from the attempt before."""
    megabytes: int = 3000
    minutes: int = 30
    most_minutes: int | None = None
    """What the cluster allows, past which a job would wait for ever."""
    most_megabytes: int | None = None

    def request(self, attempt: int) -> tuple[int, int]:
        """Megabytes and minutes. Each retry asks for twice the memory and three times the time."""
        megabytes, minutes = self.megabytes * 2 ** (attempt - 1), self.minutes * 3 ** (attempt - 1)
        return min(megabytes, self.most_megabytes or megabytes), min(minutes, self.most_minutes or minutes)

    def run(self, workers: Workers, log: Path | None, can_ask_for_more: bool = False) -> None:
        """A call that fails leaves a note in place of its output, and its neighbours go on.

        Where a cluster can try again with more memory or time, a lack of either raises.
        """
        short_of_memory: set[Path] = set()
        for call in self.calls:
            if call.output in short_of_memory or (self.resumes and call.output.exists()):
                continue
            related = call.fails_with()
            if reason := next(filter(None, map(read_failure, related or ())), None):
                write_failure(call.output, reason)
                continue
            try:
                workers.call(call, log)
            except (CallFailed, StudyError) as error:
                if related is None or (isinstance(error, Terminated) and can_ask_for_more):
                    raise
                if isinstance(error, OutOfMemory) and can_ask_for_more:
                    short_of_memory.update([call.output, *related])
                elif isinstance(error, TimedOut) and isinstance(call, Fit | Explain) and call.timeout:
                    write_failure(call.output, f"a fit passed the timeout of {call.timeout:g} seconds")
                else:
                    write_failure(call.output, str(error))
        if short_of_memory:
            raise OutOfMemory("the job ran out of memory")
        self.write_receipt()

    def write_receipt(self) -> None:
        if self.receipt:
            write_json(self.receipt, [str(call.output) for call in self.calls])
