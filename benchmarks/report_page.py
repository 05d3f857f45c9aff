"""The cost of a report on 30 datasets × 20 models × 2 schemes of made-up predictions.

python -m benchmarks.report_page [FOLDER]
"""

import shutil
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from playwright.sync_api import sync_playwright

from foldwise.report.drawing import draw_panel
from foldwise.report.publish import publish
from foldwise.settings.figures import Figures
from tests.report.made_studies import CV, SKILLS, of_panel, study

MODELS = {f"model_{place}": 0.5 + place / 8 for place in range(15)} | SKILLS
SCHEMES = (CV, CV.model_copy(update={"name": "again"}))
PAINTED = """(async () => {
  do await new Promise(requestAnimationFrame); while (document.forms[0].ariaBusy !== "false");
  await new Promise((resume) => setTimeout(resume));
})()"""
TIMED = "async () => {{ const start = performance.now(); {change}; await {painted}; return performance.now() - start }}"
SELECT = "const list = document.querySelector('{}'); list.selectedIndex = {}; list.dispatchEvent(new Event('change'))"
CONTROLS = {
    "Another dataset": [SELECT.format("[name=data]", place) for place in range(1, 10)],
    "Another scheme": [SELECT.format("[name=scheme]", place % 2) for place in range(1, 10)],
    "Another measure": [SELECT.format("[name=measure]", place) for place in range(1, 10)],
    "A model hidden": [f"document.querySelectorAll('#models input')[{place}].click()" for place in range(5)],
    "Another pair": [SELECT.format("#pairs select", place) for place in range(2, 9)],
}


def main(folder: Path) -> None:
    outline, tables = study(MODELS, datasets=tuple(f"set_{place}" for place in range(30)), schemes=SCHEMES, rows=400)

    start = time.process_time()
    publish(outline, tables, [], folder / "cache", folder / "report")
    print(f"Page and tables: {time.process_time() - start:.1f} CPU seconds")

    with tempfile.TemporaryDirectory() as cache:
        every_format = outline.model_copy(update={"figures": Figures()})
        for dataset in ("set_0", "set_1"):  # The first pays for the imports.
            start = time.process_time()
            count = len(draw_panel(every_format, dataset, "cv", of_panel(tables, dataset, "cv"), Path(cache)))
        print(f"One dataset's {count} figures as PDF, SVG and PNG: {time.process_time() - start:.1f} CPU seconds")

    page = folder / "report/index.html"
    print(f"index.html: {page.stat().st_size / 1e6:.1f} MB")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        tab = browser.new_page(viewport={"width": 1400, "height": 900})
        inspector = tab.context.new_cdp_session(tab)
        inspector.send("Performance.enable", {"timeDomain": "threadTicks"})

        def busy() -> float:
            metrics = inspector.send("Performance.getMetrics")["metrics"]
            return 1000 * next(each["value"] for each in metrics if each["name"] == "ThreadTime")

        tab.goto(page.as_uri())
        print(f"Opening: {tab.evaluate(f'{PAINTED}.then(() => performance.now())'):.0f} ms, {busy():.0f} CPU ms")
        for control, changes in CONTROLS.items():
            times = []
            for change in changes:
                start = busy()
                times.append((tab.evaluate(TIMED.format(change=change, painted=PAINTED)), busy() - start))
            wall, cpu = map(median, zip(*times, strict=True))
            print(f"{control}: {wall:.0f} ms, {cpu:.0f} CPU ms (medians of {len(times)})")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1] if len(sys.argv) > 1 else scratch).resolve())
