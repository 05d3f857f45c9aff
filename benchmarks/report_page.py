"""The cost of a report on 30 datasets × 20 models × 2 schemes of made-up predictions.

python -m benchmarks.report_page [FOLDER]
"""

import shutil
import sys
import tempfile
import time
from pathlib import Path

from playwright.sync_api import sync_playwright

from foldwise.report.drawing import draw_panel
from foldwise.report.publish import publish
from foldwise.settings.figures import Figures
from tests.report.made_studies import CV, SKILLS, of_panel, study, write_report

MODELS = {f"model_{place}": 0.5 + place / 8 for place in range(15)} | SKILLS
SCHEMES = (CV, CV.model_copy(update={"name": "again"}))


def main(folder: Path) -> None:
    outline, tables = study(MODELS, datasets=tuple(f"set_{place}" for place in range(30)), schemes=SCHEMES, rows=400)
    figures = write_report(outline, tables, folder)

    start = time.process_time()
    publish(outline, tables, figures, folder / "cache", folder / "report")
    print(f"Page and tables: {time.process_time() - start:.1f} CPU seconds")

    with tempfile.TemporaryDirectory() as cache:
        start, every_format = time.process_time(), outline.model_copy(update={"figures": Figures()})
        count = len(draw_panel(every_format, "set_0", "cv", of_panel(tables, "set_0", "cv"), Path(cache)))
        print(f"One dataset's {count} figures as PDF, SVG and PNG: {time.process_time() - start:.1f} CPU seconds")

    page = folder / "report/index.html"
    with sync_playwright() as playwright:
        tab = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        inspector = tab.context.new_cdp_session(tab)
        inspector.send("Performance.enable", {"timeDomain": "threadTicks"})
        tab.goto(page.as_uri())
        busy = {each["name"]: each["value"] for each in inspector.send("Performance.getMetrics")["metrics"]}[
            "ThreadTime"
        ]
        seconds = tab.evaluate("performance.getEntriesByType('navigation')[0].loadEventEnd") / 1000
    print(f"index.html: {len(figures)} figures, {page.stat().st_size / 1e6:.1f} MB")
    print(f"Loaded in {seconds:.1f} s, with {busy:.1f} CPU seconds on the page's main thread")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1] if len(sys.argv) > 1 else scratch).resolve())
