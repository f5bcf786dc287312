"""Finds batten's public names: those of C++ in Doxygen's XML, and those of Python by importing."""

import importlib
import inspect
import pkgutil
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from xml.etree import ElementTree

from sphinx.ext.autodoc.mock import mock

import batten

# Some modules import these, and none of their names is batten's.
OPTIONAL_PACKAGES = ["dask", "jax", "mrinufft", "torch"]


@dataclass(frozen=True)
class Entity:
    """One C++ declaration."""

    name: str
    header: str
    line: int
    is_documented: bool


def _entity(name: str, element: ElementTree.Element, location: ElementTree.Element) -> Entity:
    comments = [*element.findall("briefdescription"), *element.findall("detaileddescription")]
    text = "".join(piece for comment in comments for piece in comment.itertext())
    return Entity(name, location.attrib["file"], int(location.attrib["line"]), bool(text.strip()))


def _members(scope: str, compound: ElementTree.Element) -> Iterator[Entity]:
    for member in compound.iterfind("sectiondef/memberdef[@prot='public']"):
        name = member.findtext("name", "")
        is_special = name.lstrip("~") == scope.rpartition("::")[2] or name == "operator="
        is_friend_of_private_part = member.get("kind") == "friend" and member.get("inline") != "yes"
        if is_special or is_friend_of_private_part or (location := member.find("location")) is None:
            continue
        yield _entity(f"{scope}::{name}", member, location)
        for value in member.iterfind("enumvalue"):
            yield _entity(f"{scope}::{name}::{value.findtext('name')}", value, location)


def cpp_entities(xml: Path) -> Iterator[Entity]:
    """Every declaration that is outside a namespace `detail` and is not private."""
    for path in sorted(xml.glob("*.xml")):
        compound = ElementTree.parse(path).find("compounddef")
        if compound is None or compound.get("prot", "public") != "public":
            continue
        name, kind = compound.findtext("compoundname", ""), compound.get("kind")
        if kind == "dir" or "detail" in name.split("::"):
            continue
        if (
            kind not in ("namespace", "file")
            and (location := compound.find("location")) is not None
        ):
            yield _entity(name, compound, location)
        if kind == "file":
            yield from (m for m in _members("", compound) if m.name.startswith("::BATTEN_"))
        else:
            yield from _members(name, compound)


def python_modules() -> list[ModuleType]:
    """The package, and each of its public modules."""
    names = [found.name for found in pkgutil.iter_modules(batten.__path__)]
    with mock(OPTIONAL_PACKAGES):
        modules = [importlib.import_module(f"batten.{name}") for name in names if name[0] != "_"]
    return [batten, *modules]


def attributes(cls: type) -> Iterator[tuple[str, object]]:
    """The public methods and properties that batten gives a class."""
    for name in dir(cls):
        owner = next(base for base in cls.__mro__ if name in vars(base))
        value = vars(owner)[name]
        is_public = name == "__call__" or not name.startswith("_")
        is_code = inspect.isroutine(value) or inspect.isdatadescriptor(value)
        if is_public and is_code and owner.__module__.startswith("batten"):
            yield name, getattr(cls, name)


def python_docstrings() -> Iterator[tuple[str, str | None]]:
    """Each public module, function, class, method and property, with its docstring."""
    for module in python_modules():
        yield module.__name__, module.__doc__
        for name in module.__all__:
            value = getattr(module, name)
            if callable(value):
                yield f"{module.__name__}.{name}", value.__doc__
            if inspect.isclass(value):
                for attribute, member in attributes(value):
                    yield f"{module.__name__}.{name}.{attribute}", inspect.getdoc(member)
