"""The process behind `foldwise.run`: it reads an order from one file, and leaves its answer in another."""

import json
import sys
from contextlib import suppress
from pathlib import Path

from foldwise.errors import StudyError
from foldwise.jobs.launch import run_study
from foldwise.plan.progress import report_page
from foldwise.store import layout


def answer(order: Path) -> dict[str, str]:
    try:
        run, _ = run_study(*json.loads(order.read_text()))
    except StudyError as error:
        return {"error": str(error)}
    if not run.concluded:
        return {}
    return {"tables": str(layout.report_tables(run.plan.key)), "report": str(report_page(run.plan.outline.name))}


if __name__ == "__main__":
    with suppress(KeyboardInterrupt):
        Path(sys.argv[2]).write_text(json.dumps(answer(Path(sys.argv[1]))))
