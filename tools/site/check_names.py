"""Lists each public C++ and Python name that has no documentation, and then exits with 1.

The package batten must be importable. In C++, one comment serves all the overloads of a name, and a
class's comment serves its constructors.
"""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import public_names

HERE = Path(__file__).resolve().parent


def undocumented_cpp(xml: Path) -> Iterator[str]:
    entities = list(public_names.cpp_entities(xml))
    documented = {entity.name for entity in entities if entity.is_documented}
    for name, entity in {entity.name: entity for entity in entities}.items():
        if name not in documented:
            yield f"include/{entity.header}:{entity.line}: {name}"


def undocumented_python() -> Iterator[str]:
    return (name for name, docstring in public_names.python_docstrings() if not docstring)


def check(work: Path) -> Path:
    """Runs Doxygen into the folder `work`, and returns the folder of its XML if all is well."""
    environment = {**os.environ, "BATTEN_DOXYGEN_OUTPUT": str(work)}
    subprocess.run(["doxygen", HERE / "Doxyfile"], cwd=HERE.parents[1], env=environment, check=True)
    missing = [*undocumented_cpp(work / "xml"), *undocumented_python()]
    if missing:
        sys.exit("\n".join(f"{name} is public, but has no documentation" for name in missing))
    return work / "xml"


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        check(Path(folder))
