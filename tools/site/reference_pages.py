"""Writes the reference: a page for each subject in C++, and for each module in Python."""

import inspect
import itertools
import re
from collections.abc import Iterable
from pathlib import Path
from xml.etree import ElementTree

import public_names

INCLUDE = Path(__file__).resolve().parents[2] / "include"

# Each page has the header of that name, and those in the folder of that name.
SUBJECTS = {
    "core": "Arrays, executors and errors",
    "version": "The version",
    "ndimage": "Spline interpolation and filters",
    "device": "Mappings that run on the GPU",
    "interpolate": "Scattered data, grids and curves",
    "image": "Image resizing",
    "nufft": "The NUFFT and MRI",
    "reference": "The reference implementation",
    "testing": "GoogleTest matchers",
}


def write_page(path: Path, title: str, blocks: Iterable[str]) -> None:
    path.parent.mkdir(exist_ok=True)
    path.write_text("\n\n".join([f"# {title}", *blocks]) + "\n", encoding="utf-8")


def directive(name: str, argument: str, *options: str) -> str:
    return "\n".join(
        ["```{eval-rst}", f".. {name}:: {argument}", *(f"   {o}" for o in options), "```"]
    )


def contents(pages: Iterable[str]) -> str:
    return "\n".join(["```{toctree}", ":maxdepth: 1", "", *pages, "```"])


def opening_comment(header: Path) -> str:
    """The comment at the top of a header, as Markdown. Its indented lines become code."""
    lines = header.read_text(encoding="utf-8").splitlines()
    comment = (line[3:] for line in itertools.takewhile(lambda line: line[:2] == "//", lines))
    return "\n".join(
        f"  {line}" if line.startswith("  ") else re.sub(r"(`[^`]*`)|([<*])", _escape, line)
        for line in comment
    )


def _escape(match: re.Match[str]) -> str:
    return match[1] or "\\" + match[2]


def prepare_for_breathe(xml: Path) -> None:
    """Gives each header its path as a name, since several share one, and drops its details."""
    index = ElementTree.parse(xml / "index.xml")
    for entry in index.iterfind("compound[@kind='file']"):
        path = xml / f"{entry.get('refid')}.xml"
        tree = ElementTree.parse(path)
        (header,) = tree.getroot()
        (name,), (location,) = entry.findall("name"), header.findall("location")
        name.text = location.get("file")
        for inner in list(header):
            if inner.tag.startswith("inner") and "::detail" in (inner.text or ""):
                header.remove(inner)
        tree.write(path)
    index.write(xml / "index.xml")


def keep_inherited_members(xml: Path) -> None:
    """Breathe leaves out a member that another header declares, so each gets its class's header."""
    for path in xml.glob("class*.xml"):
        tree = ElementTree.parse(path)
        (own,) = tree.findall("compounddef/location")
        for location in tree.iterfind(".//memberdef/location"):
            location.set("file", own.attrib["file"])
        tree.write(path)


def write_cpp(xml: Path, folder: Path) -> None:
    prepare_for_breathe(xml)
    keep_inherited_members(xml)
    declaring = {INCLUDE / entity.header for entity in public_names.cpp_entities(xml)}
    for subject, title in SUBJECTS.items():
        (main,) = (INCLUDE / "batten").glob(f"{subject}.*")
        blocks = [f"`#include <{main.relative_to(INCLUDE)}>`", opening_comment(main)]
        for header in [main, *sorted((INCLUDE / "batten" / subject).glob("*.hpp"))]:
            if header not in declaring:
                continue
            declaring.remove(header)
            name = str(header.relative_to(INCLUDE))
            if header != main:
                blocks += [f"## {name}", opening_comment(header)]
            blocks.append(directive("doxygenfile", name))
        write_page(folder / f"{subject}.md", title, blocks)
    if declaring:
        raise SystemExit(f"no page has {', '.join(map(str, declaring))}: add one to SUBJECTS")
    introduction = (
        "`<batten/batten.hpp>` includes all of these but the mappings for a GPU, "
        "the reference implementation and the matchers."
    )
    write_page(folder / "index.md", "C++ reference", [introduction, contents(SUBJECTS)])


def write_python(folder: Path) -> None:
    modules = public_names.python_modules()
    for module in modules:
        blocks = [directive("automodule", module.__name__)]
        for name in module.__all__:
            value, path = getattr(module, name), f"{module.__name__}.{name}"
            if inspect.isclass(value):
                members = ", ".join(member for member, _ in public_names.attributes(value))
                options = [f":members: {members}", ":special-members: __call__"] if members else []
                blocks.append(directive("autoclass", path, *options))
            elif callable(value):
                blocks.append(directive("autofunction", path))
        write_page(folder / f"{module.__name__}.md", module.__name__, blocks)
    write_page(
        folder / "index.md", "Python reference", [contents(m.__name__ + ".md" for m in modules)]
    )
