import re
import shutil
import subprocess
import sys
from itertools import combinations

import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.text import Text
from PIL import Image

from foldwise.errors import StudyError
from foldwise.report.drawing import draw_overview, draw_panel
from foldwise.report.plots import rendering
from foldwise.report.style import check_font, looks
from foldwise.settings.figures import Figures
from foldwise.store.files import read_sealed
from tests.report.made_studies import AWKWARD, SKILLS, of_panel, study, with_analyses

MANY = {f"{'a_rather_long_name_for_a_' * (i % 4 == 0)}model{i}": 0.5 + i / 20 for i in range(35)} | SKILLS
LETTERS = tuple("ABCDEFGHIJKLMNOPQRSTUVWXYZ")


def drawn(outline, tables, cache):
    dataset = outline.datasets[0].name
    figures = draw_panel(outline, dataset, "cv", of_panel(tables, dataset, "cv"), cache)
    return {figure.kind: figure for figure in figures}


@pytest.fixture
def renderings(monkeypatch):
    """The drawing functions that are called, with their work left undone."""
    calls = []

    def render(shape, looks, style, fonts, formats):
        calls.append(type(shape).__name__)
        return dict.fromkeys(formats, b"picture")

    monkeypatch.setattr(rendering, "render", render)
    return calls


def test_alpha_redraws_the_intervals_and_nothing_else(tmp_path, renderings):
    before = drawn(*study(), tmp_path)
    after = drawn(*study(alpha=0.01), tmp_path)
    changed = {kind for kind in before if before[kind].files != after[kind].files}
    assert {"estimates", "differences", "roc"} <= changed
    assert changed.isdisjoint({"confusion", "criteria", "bagging_vs_boosting", "timings"})
    assert len(renderings) == len(before) + len(changed)


def test_another_measure_redraws_no_curve(tmp_path, renderings):
    before, after = drawn(*study(), tmp_path), drawn(*study(measure="auc"), tmp_path)
    assert all(before[kind].files == after[kind].files for kind in ("roc", "reliability", "mcnemar"))


def test_a_truncated_figure_alone_is_drawn_again(tmp_path, renderings):
    made = study()
    path = tmp_path / drawn(*made, tmp_path)["mcnemar"].files["svg"]
    path.write_bytes(path.read_bytes()[:-3])
    renderings.clear()
    drawn(*made, tmp_path)
    assert renderings == ["Heatmaps"]


def test_the_width_is_part_of_the_key(tmp_path, renderings):
    before, after = (drawn(*study(figures=Figures(width=width)), tmp_path) for width in ("single", "double"))
    assert all(before[kind].files != after[kind].files for kind in before)


def test_every_table_of_a_panel_has_its_figure(tmp_path, renderings):
    outline, tables = study()
    assert set(drawn(outline, with_analyses(outline, tables), tmp_path)) == {
        *("estimates", "differences", "mcnemar", "roc", "precision_recall", "reliability", "net_benefit", "confusion"),
        *("bagging_vs_boosting", "criteria", "noise", "size", "learning_curve", "importance", "diversity"),
        *("timings", "timings_against_error", "timings_learning_curve"),
    }
    assert "residuals" in drawn(*study(classes=()), tmp_path)


def test_no_tables_give_no_figures(tmp_path):
    outline, _ = study()
    assert draw_panel(outline, "toy", "cv", {}, tmp_path) == draw_overview(outline, {}, tmp_path) == []


def test_forty_models_differ_without_their_colours():
    found = looks(study(MANY, rows=20)[0])
    assert len({(look.dashes, look.marker) for look in found.values()}) == len(MANY)


def test_a_model_keeps_its_look_when_others_are_added():
    few, many = (looks(study(skills, rows=20)[0]) for skills in ({"mine": 1, "tree": 1}, {"a": 1, "mine": 1} | SKILLS))
    assert few == {name: many[name] for name in few}


def test_without_formats_nothing_is_drawn_and_matplotlib_is_not_loaded(tmp_path):
    code = (
        "import sys, pathlib; from tests.report.made_studies import *;"
        f"drawn = write_report(*study(figures=Figures(formats=()), rows=40), pathlib.Path({str(tmp_path)!r}));"
        "sys.exit(bool(drawn) or 'matplotlib' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
    assert not (tmp_path / "report/figures").exists()
    assert "data-chart" in (tmp_path / "report/index.html").read_text()


def test_an_unknown_font_is_refused_with_the_nearest():
    with pytest.raises(StudyError, match=r"figures\.font.*'DejaVu Serif'"):
        check_font("DejaVu Seriff")


@pytest.fixture(scope="module")
def awkward_figures(tmp_path_factory):
    """The estimates of awkward names in every format, drawn twice."""
    outline, tables = study(dict.fromkeys(AWKWARD, 1.0), figures=Figures(width="single", font="DejaVu Serif"))
    caches = [tmp_path_factory.mktemp("cache") for _ in range(2)]
    found = [drawn(outline, {"estimates": tables["estimates"]}, cache)["estimates"] for cache in caches]
    return [
        {kind: read_sealed(cache / path) for kind, path in figure.files.items()}
        for cache, figure in zip(caches, found, strict=True)
    ]


def test_a_figure_is_the_same_bytes_every_time(awkward_figures):
    assert awkward_figures[0] == awkward_figures[1]


def test_names_stay_text_in_a_figure(awkward_figures):
    texts = re.findall(r"<text[^>]*>([^<]*)</text>", awkward_figures[0]["svg"].decode())
    assert {"$x$", "=1+1", "a_b &amp; 50%", "año", "_hidden", "[模型]"} <= set(texts)
    assert b"<script" not in awkward_figures[0]["svg"]
    assert b"foldwise DejaVu" not in awkward_figures[0]["svg"]


def test_a_png_has_the_asked_width_at_300_dpi(awkward_figures, tmp_path):
    (tmp_path / "figure.png").write_bytes(awkward_figures[0]["png"])
    with Image.open(tmp_path / "figure.png") as image:
        assert round(image.info["dpi"][0]) == 300
        assert image.width == int(89 / 25.4 * 300)


@pytest.mark.skipif(not shutil.which("pdffonts"), reason="pdffonts is not installed")
def test_a_pdf_embeds_its_font_as_truetype(awkward_figures):
    listing = subprocess.run(["pdffonts", "-"], input=awkward_figures[0]["pdf"], capture_output=True, check=True)
    fonts = listing.stdout.decode().splitlines()[2:]
    assert "DejaVuSerif" in fonts[0]
    assert all(re.search(r"TrueType +\S+ +yes", font) for font in fonts)


def faults_of(figure):
    """Text that is too small, off the sheet, or on other text."""
    figure.set_dpi(72)
    renderer, shown = FigureCanvasAgg(figure).get_renderer(), []
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Text, "draw", lambda text, _: shown.append(text))
        figure.draw(renderer)
    texts = [text for text in shown if text.get_visible() and text.get_text()]
    assert texts
    boxes = [(text.get_text(), text.get_window_extent(renderer).padded(-0.6)) for text in texts]
    yield from (f"small: {text.get_text()}" for text in texts if text.get_fontsize() < 7)
    yield from (f"clipped: {text}" for text, box in boxes if figure.bbox.count_contains(box.corners()) < 4)
    yield from (f"{a} overlaps {b}" for (a, one), (b, other) in combinations(boxes, 2) if one.overlaps(other))


@pytest.mark.parametrize(
    ("width", "settings"),
    [
        ("double", {"skills": MANY, "rows": 60}),
        ("single", {"skills": MANY, "rows": 60}),
        ("single", {"classes": LETTERS}),
        (60, {"classes": ()}),
    ],
    ids=["40 models, double", "40 models, single", "26 classes", "regression, narrowest"],
)
def test_no_text_is_small_clipped_or_overlapping(width, settings, tmp_path, monkeypatch):
    faults = []
    monkeypatch.setattr(rendering, "_vector", lambda figure, _: faults.extend(faults_of(figure)) or b"")
    outline, tables = study(
        datasets=("toy", "a dataset with a long name"), figures=Figures(width=width, formats=("svg",)), **settings
    )
    tables = with_analyses(outline, tables)
    tables = {name: table for name, table in tables.items() if name not in ("size", "learning_curve")}
    tables["curves"] = tables["curves"].query("curve not in ('precision_recall', 'reliability')")
    assert len(drawn(outline, tables, tmp_path)) > 6
    assert len(draw_overview(outline, tables, tmp_path)) == 5
    assert faults == []
