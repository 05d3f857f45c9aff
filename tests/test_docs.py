"""The manual: its site, and the examples that can be checked without a run. tests/commands runs the others."""

import re
import shlex
import shutil
import subprocess
import sys

import pytest

import foldwise
from foldwise.cli.commands import foldwise as command_line
from foldwise.settings import defaults, yaml_text
from foldwise.settings.catalogue import Catalogue
from foldwise.settings.study import TopLevel, parse_study
from scripts.settings_reference import DOCS, reference

ROOT = DOCS.parent
PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", ROOT / "config/README.md", *sorted(DOCS.glob("*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


def examples(page, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"))


def test_the_settings_reference_is_what_its_script_writes():
    assert (DOCS / "settings.md").read_text(encoding="utf-8") == reference(), "run scripts/settings_reference.py"


@each_page
def test_links_lead_to_files(page):
    targets = re.findall(r"\]\(([^)#:]+)(?:#[^)]*)?\)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_site_has_every_page_and_anchor_a_search_and_every_public_name(tmp_path):
    shutil.copytree(DOCS, tmp_path / "docs")
    shutil.copy(ROOT / "mkdocs.yml", tmp_path)
    (tmp_path / "src").symlink_to(ROOT / "src")
    subprocess.run([sys.executable, "-m", "zensical", "build", "--strict"], cwd=tmp_path, check=True)
    assert set(re.findall(r"[\w-]+\.md", (ROOT / "mkdocs.yml").read_text())) == {
        page.name for page in DOCS.glob("*.md")
    }
    assert "shortlist" in (tmp_path / "site/search.json").read_text(encoding="utf-8")
    anchors = re.findall(r'id="foldwise\.[\w.]+\.(\w+)"', (tmp_path / "site/api.html").read_text(encoding="utf-8"))
    assert set(foldwise.__all__) <= set(anchors)


@each_page
def test_every_study_shown_is_valid(page):
    for text in examples(page, "yaml"):
        if any(key in (*defaults.SECTIONS, *TopLevel.model_fields) for key in re.findall(r"(?m)^(\w+):", text)):
            Catalogue(parse_study(yaml_text.parse(text.encode(), page.name), ROOT, "example", page.name))


@each_page
def test_every_command_shown_has_its_options(page):
    lines = [line for text in examples(page, "sh") for line in text.replace("\\\n", " ").splitlines()]
    lines += re.findall(r"\| `(foldwise \w+ .*?)` \|", page.read_text(encoding="utf-8"))
    for line in filter(lambda line: line.startswith("foldwise "), lines):
        _, name, *arguments = shlex.split(line.partition(" > ")[0], comments=True)
        command_line.commands[name].make_context(name, arguments)
