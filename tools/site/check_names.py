"""Lists each public C++ and Python name that has no documentation, and then exits with 1.

Run it as `check_names.py DOXYGEN_XML_FOLDER`, with the package batten importable. In C++, one
comment serves all the overloads of a name, and a class's comment serves its constructors.
"""

import sys
from collections.abc import Iterator
from pathlib import Path

import public_names


def undocumented_cpp(xml: Path) -> Iterator[str]:
    entities = list(public_names.cpp_entities(xml))
    documented = {entity.name for entity in entities if entity.is_documented}
    for name, entity in {entity.name: entity for entity in entities}.items():
        if name not in documented:
            yield f"include/{entity.header}:{entity.line}: {name}"


def undocumented_python() -> Iterator[str]:
    return (name for name, docstring in public_names.python_docstrings() if not docstring)


def main() -> None:
    missing = [*undocumented_cpp(Path(sys.argv[1])), *undocumented_python()]
    for name in missing:
        print(f"{name} is public, but has no documentation", file=sys.stderr)
    sys.exit(1 if missing else 0)


if __name__ == "__main__":
    main()
