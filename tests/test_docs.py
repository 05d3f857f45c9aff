import re
from pathlib import Path

import pytest

from scripts.settings_reference import DOCS, reference

PAGES = [DOCS.parent / "README.md", *sorted(DOCS.glob("*.md"))]


def test_the_settings_reference_is_what_its_script_writes():
    assert (DOCS / "settings.md").read_text(encoding="utf-8") == reference(), "run scripts/settings_reference.py"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    targets = re.findall(r"\]\(([^)#:]+)(?:#[^)]*)?\)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / Path(target)).exists()] == []
