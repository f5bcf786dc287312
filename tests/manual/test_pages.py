"""Checks that no code in the manual escapes the other tests, and that its links lead somewhere."""

import re

import pytest

from pages import BLOCKS, PAGES, ROOT, prose_of

TESTED_LANGUAGES = ("cmake", "cpp", "cuda", "python", "sh")
DIAGRAM = "text"

on_every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def anchors_of(page):
    """As GitHub names them."""
    headings = re.findall(r"^#+ (.+)", prose_of(page), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_block_is_in_a_tested_language():
    code = [block for block in BLOCKS if block.language != DIAGRAM]
    assert [str(block) for block in code if block.language not in TESTED_LANGUAGES] == []


@on_every_page
def test_all_code_is_in_plain_fenced_blocks(page):
    assert re.findall(r"\n\n(?: {4}|\t).*|.*(?:```|~~~|<pre).*", prose_of(page)) == []


@on_every_page
def test_links(page):
    for target in re.findall(r"\]\((?!https?:)([^)]+)\)", prose_of(page)):
        name, _, anchor = target.partition("#")
        path = page.parent / name if name else page
        assert path.exists(), target
        assert not anchor or anchor in anchors_of(path)


@on_every_page
def test_files_that_it_names_exist(page):
    folders = "bench|cmake|docs|examples|include|kernels|python|src|tests|tools"
    for pattern in re.findall(rf"`((?:{folders})/[a-z\d_./*]*)`", prose_of(page)):
        assert any(ROOT.glob(pattern)), pattern
