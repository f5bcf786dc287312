"""Reads the pages of the manual, and the code blocks in them."""

import re
import textwrap
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[2]
PAGES = [*sorted(ROOT.glob("*.md")), *sorted((ROOT / "docs").rglob("*.md"))]

_BLOCK = re.compile(r"^ *(```+|~~~+)(?P<language>[^\n]*)\n(?P<code>.*?)^ *\1$", re.M | re.S)


class Block(NamedTuple):
    page: Path
    line: int  # That of the code's first line.
    language: str
    code: str

    def __str__(self):
        return f"{self.page.name}:{self.line}"


def _read_blocks(page):
    text = page.read_text(encoding="utf-8")
    for match in _BLOCK.finditer(text):
        line = text.count("\n", 0, match.start("code")) + 1
        yield Block(page, line, match["language"].strip(), textwrap.dedent(match["code"]))


BLOCKS = [block for page in PAGES for block in _read_blocks(page)]


def blocks_in(language):
    return [block for block in BLOCKS if block.language == language]


def prose_of(page):
    """The page's text, without its code blocks."""
    return _BLOCK.sub("", page.read_text(encoding="utf-8"))
