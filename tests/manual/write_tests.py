"""Writes the manual's blocks of one language as GoogleTest cases: write_tests.py cpp|cuda FILE

A block becomes the body of a test on its page's fixture in preludes.hpp. Includes, kernels and
structs go in front of the test, so a blank line must part them from the statements.
"""

import re
import sys
from pathlib import Path

from pages import blocks_in

DEFINITIONS = ("#include", "__global__", "struct ")
DECLARED_NAME = re.compile(r"(\w+) = ")
STATED_RESULT = re.compile(r"// (?:-> (?P<value>.+)|of shape (?P<shape>\(.*?\)))")


def with_check(line):
    """Adds a check of the result that the line's comment states, if it states one."""
    result = STATED_RESULT.search(line)
    if not result:
        return line
    code = line[: result.start()]
    name = DECLARED_NAME.search(code)
    if not name:
        sys.exit(f"this line states a result, but declares no name for it: {line}")
    if result["value"]:
        return f"{code} EXPECT_EQ({name[1]}, {result['value']});"
    extents = result["shape"].strip("()")
    return f"{code} EXPECT_EQ({name[1]}.shape(), batten::Shape({{{extents}}}));"


def as_test(block):
    definitions, statements = [], []
    line = block.line
    for paragraph in block.code.split("\n\n"):
        lines = paragraph.splitlines()
        part = definitions if paragraph.startswith(DEFINITIONS) else statements
        part += [f'#line {line} "{block.page}"', *map(with_check, lines)]
        line += len(lines) + 1
    page = block.page.stem.title().replace("_", "")
    fixture = f"{page}{'Cuda' if block.language == 'cuda' else ''}Page"
    return [*definitions, f"TEST_F({fixture}, Line{block.line}) {{", *statements, "}", ""]


def main(language, path):
    lines = ['#include "tests/manual/preludes.hpp"', ""]
    for block in blocks_in(language):
        lines += as_test(block)
    Path(path).write_text("\n".join(lines), encoding="utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
