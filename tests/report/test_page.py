"""The page in a browser, alone in a folder."""

import csv
import io
import re
import shutil
import subprocess

import pandas as pd
import pytest

from foldwise.report.publish import publish
from tests.report.made_studies import AWKWARD, CV, FIXED, SKILLS, study, with_analyses

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="Chromium is not installed")
DESKTOP, PHONE = 1400, 390
OPEN_ALL = "document.querySelectorAll('section details').forEach((each) => (each.open = true))"
FAULTS = """() => {
  const all = (selector) => [...document.querySelectorAll(selector)].filter((each) => each.checkVisibility());
  const box = (each) => each.getBoundingClientRect();
  const isCut = (inner, outer) => inner.left < outer.left - 1 || inner.right > outer.right + 1
    || inner.top < outer.top - 1 || inner.bottom > outer.bottom + 1;
  return [
    ...(document.documentElement.scrollWidth > innerWidth ? ["the page is too wide"] : []),
    ...all("img").filter((each) => !each.naturalWidth).map(() => "a broken image"),
    ...all("a").filter((each) => !document.getElementById(each.getAttribute("href").slice(1))).map((a) => a.href),
    ...all(".scripts figure").filter((each) => !each.querySelector("svg")).map((each) => `blank: ${each.innerText}`),
    ...all("figure svg").filter((each) => box(each).right > innerWidth).map((each) => `cut: ${each.ariaLabel}`),
    ...all("figure text").filter((each) => isCut(box(each), box(each.closest("svg")))).map((each) => each.textContent),
    ...all("#leaderboard td:nth-child(2)").filter((each) => box(each).right > innerWidth).map(() => "a hidden verdict"),
  ];
}"""


def alone(outline, tables, folder):
    publish(outline, tables, [], folder, folder / "report")
    page = shutil.move(folder / "report/index.html", folder / "alone.html")
    shutil.rmtree(folder / "report")
    return page


@pytest.fixture(scope="module")
def made():
    skills = SKILLS | {AWKWARD[0]: 0.7, "a_rather_long_name_for_one_model": 1.1}
    outline, tables = study(skills, datasets=("toy", "it's <b>"), schemes=(CV, FIXED), rows=100)
    failure = {"kind": "failed", "dataset": "toy", "scheme": "cv", "model": "<i>", "message": "</table> 100%"}
    tables["criteria"]["size"] *= 30  # Its axis then ends on a wide label.
    return outline, with_analyses(outline, tables) | {"problems": pd.DataFrame([failure])}


@pytest.fixture(scope="module")
def pages(made, tmp_path_factory):
    studies = {
        "two classes": made,
        "many classes": study(classes=tuple("ABCDEFGHIJKL"), rows=120),
        "regression": study(classes=(), rows=60),
    }
    return {name: alone(*each, tmp_path_factory.mktemp("page")) for name, each in studies.items()}


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def opened(browser, pages):
    """Opens a page, and fails the test if that complains or asks for anything."""
    complaints, tabs = [], []

    def open_page(name="two classes", width=DESKTOP, scripts=True):
        tab = browser.new_page(viewport={"width": width, "height": 900}, java_script_enabled=scripts, offline=True)
        for event in ("console", "pageerror", "dialog"):
            tab.on(event, lambda complaint: complaints.append(complaint))
        address = pages[name].as_uri()
        tab.on("request", lambda request: request.url == address or complaints.append(request.url))
        tab.goto(address)
        if scripts:
            tab.wait_for_selector("#controls[aria-busy=false]")
        tabs.append(tab)
        return tab

    yield open_page
    for tab in tabs:
        tab.close()
    assert complaints == []


def unfold(tab):
    tab.evaluate(OPEN_ALL)
    tab.wait_for_function("[...document.querySelectorAll('figure')].every((each) => each.querySelector('svg'))")


def choose(tab, control, **option):
    tab.select_option(f"#controls [name={control}]", **option)
    tab.wait_for_selector("#controls[aria-busy=false]")


def first_row(tab):
    return tab.locator("#leaderboard tbody tr").first.locator("td").all_inner_texts()


@pytest.mark.parametrize("width", [DESKTOP, PHONE])
@pytest.mark.parametrize("name", ["two classes", "many classes", "regression"])
def test_nothing_is_broken_dead_or_cut(opened, name, width):
    tab = opened(name, width)
    unfold(tab)
    assert tab.locator("figure").count() > 4
    assert tab.evaluate(FAULTS) == []


@pytest.mark.parametrize("width", [DESKTOP, PHONE])
def test_without_scripts_every_dataset_still_has_its_answer(opened, made, width):
    tab = opened(width=width, scripts=False)
    text = tab.locator("main").inner_text()
    for row in made[1]["choice"].query("scheme == 'cv' and measure == 'error'").itertuples():
        assert f"Use {row.recommended} on {row.dataset}." in text
    assert AWKWARD[0] in text
    assert not tab.locator("#controls").is_visible()
    assert tab.evaluate(FAULTS) == []


def test_the_accessibility_check_passes(opened):
    from axe_playwright_python.sync_playwright import Axe

    tab = opened("regression")
    unfold(tab)
    for each in (tab, opened(width=PHONE)):
        each.click("#models summary")
        found = Axe().run(each)
        assert found.violations_count == 0, found.generate_report()


def test_dataset_scheme_and_measure_change_words_table_and_figure_together(opened, made):
    tab, (_, tables) = opened(), made
    tab.get_by_role("button", name="it's <b>", exact=True).click()
    tab.wait_for_selector("#controls[aria-busy=false]")
    assert "on it's <b>." in tab.inner_text("#answer .headline")
    choose(tab, "scheme", index=1)
    choose(tab, "measure", label="AUC")
    for dataset in ("it's <b>", "toy"):
        choose(tab, "data", label=dataset)
        own = "dataset == @dataset and scheme == 'fixed' and measure == 'auc'"
        best, choice = tables["estimates"].query(own).nlargest(1, "value").iloc[0], tables["choice"].query(own).iloc[0]
        assert tab.inner_text("#answer .headline") == f"By AUC under fixed, the choice would be {choice.recommended}."
        model, _, value, *_ = first_row(tab)
        assert (model, float(value.split()[0])) == (best.model, pytest.approx(best.value, abs=0.005))
        assert tab.locator("#leaderboard svg title").first.text_content().startswith(f"{model}: {value.split()[0]}")
        assert f"AUC {best.value:.3f}" in tab.locator("#curves .legend button").first.inner_text()
    assert tab.evaluate(FAULTS) == []


def test_choosing_models_changes_words_tables_and_figures(opened):
    tab = opened()
    unfold(tab)
    tab.click("#models summary")
    tab.get_by_role("button", name="None").click()
    for model in ("tree", "xgboost"):
        tab.check(f"#models input[value={model}]")
    assert re.search(r"2 of the 7 models.*xgboost .* \(ruled out\), tree", tab.inner_text("#chosen"))
    assert tab.locator("#leaderboard tbody tr:visible td:first-child").all_inner_texts() == ["xgboost", "tree"]
    assert tab.locator("#curves figure").first.locator(".curve").count() == 2
    assert "adaboost-tree" not in " ".join(tab.locator("#explorer figure svg").all_text_contents())
    tab.get_by_role("button", name="The shortlist").click()
    assert "ruled out" not in tab.inner_text("#leaderboard tbody")
    tab.get_by_role("button", name="All", exact=True).click()
    assert tab.inner_text("#chosen") == ""


def test_a_curve_has_a_band_and_is_isolated_and_read_by_keyboard_or_pointer(opened, made):
    tab = opened()
    figure = tab.locator("#curves figure", has_text="Precision–recall")
    figure.get_by_role("button", name="xgboost").click()
    assert figure.locator(".curve:not([opacity='0'])").count() == 1
    assert len(figure.locator(".band").get_attribute("d")) > 100
    points = made[1]["curves"].query("dataset == 'toy' and scheme == 'cv' and model == 'xgboost'")
    points = points[points["curve"] == "precision_recall"].set_index("x")

    def is_read_rightly():
        text = figure.locator(".readout").inner_text()
        x, *numbers = map(float, re.findall(r"\d+\.?\d*", text))
        assert text.startswith("xgboost.")
        assert numbers == pytest.approx(points.loc[x, ["y", "low", "high"]].tolist(), abs=0.001)
        return x

    chart = figure.get_by_role("application")
    for _ in range(3):
        chart.press("ArrowRight")
    assert is_read_rightly() == points.index[2]
    chart.hover()
    assert is_read_rightly() > 0.3
    chart.press("ArrowDown")
    assert not figure.locator(".readout").inner_text().startswith("xgboost")


def test_a_curve_of_many_classes_shows_the_chosen_one(opened):
    figure = opened("many classes").locator("#curves figure").first
    before = figure.locator(".curve path").last.get_attribute("d")
    figure.locator("select").select_option(index=2)
    assert figure.locator(".curve path").last.get_attribute("d") != before


def test_a_pair_is_looked_up_either_way_round(opened, made):
    tab, pairs = opened(), made[1]["comparisons"].query("dataset == 'toy' and scheme == 'cv' and measure == 'error'")
    row = pairs.query("model_a == 'tree' and model_b == 'bagging-tree'").iloc[0]
    for a, b, words, numbers in (
        ("tree", "bagging-tree", "is worse than", [row.difference, row.low_adjusted, row.high_adjusted]),
        ("bagging-tree", "tree", "is better than", [-row.difference, -row.high_adjusted, -row.low_adjusted]),
    ):
        for select, model in zip(tab.locator("#pairs select").all(), (a, b), strict=True):
            select.select_option(label=model)
        text = tab.inner_text("#pairs [role=status]").replace("−", "-")
        assert text.startswith(f"{a} {words} {b}.")
        assert list(map(float, re.findall(r"-?\d\.\d+", text)[:3])) == pytest.approx(numbers, abs=0.006)


def test_a_table_sorts_and_its_download_is_that_table(opened):
    tab = opened()
    board = tab.locator("#leaderboard .table")
    for descending in (False, True):
        board.get_by_role("button", name="Sort by Error").click()
        errors = [float(text.split()[0]) for text in board.locator("td:nth-child(3)").all_inner_texts()]
        assert errors == sorted(errors, reverse=descending)
    with tab.expect_download() as download:
        board.get_by_role("button", name="Download CSV").click()
    rows = list(csv.DictReader(io.StringIO(download.value.path().read_text("utf-8-sig"))))
    assert list(rows[0]) == ["Model", "Verdict", "Error", "Error low", "Error high", "Gap", "Gap low", "Gap high", "p"]
    assert [float(row["Error"]) for row in rows] == errors


def test_a_link_in_the_answer_unfolds_its_evidence(opened):
    tab = opened("regression")
    tab.get_by_role("link", name="The evidence").click()
    tab.wait_for_selector("#ensembles figure svg")


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="pdftotext is not installed")
def test_on_paper_a_long_table_keeps_its_titles_and_no_type_is_tiny(opened, pages, tmp_path):
    pages["long"] = alone(
        *study({f"model{place}": 1 + place / 50 for place in range(45)}, classes=(), rows=40), tmp_path
    )
    opened("long").pdf(path=tmp_path / "page.pdf", format="A4")

    def read(*flags):
        return subprocess.run(["pdftotext", *flags, tmp_path / "page.pdf", "-"], capture_output=True, text=True).stdout

    sheets = [sheet for sheet in read("-layout").split("\f") if re.search(r"model\d+ +(ruled out|may be best)", sheet)]
    assert len(sheets) > 1
    assert all(re.search(r"Model +Verdict +RMSE", sheet) for sheet in sheets)
    words = re.findall(r'xMin="(.*?)" yMin="(.*?)" xMax="(.*?)" yMax="(.*?)">\w{4,}<', read("-bbox"))
    assert min(float(bottom) - float(top) for _, top, _, bottom in words) > 7
    assert max(float(right) for _, _, right, _ in words) < 595 - 30
