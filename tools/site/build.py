"""Builds the documentation site: the manual, the reference, and a gallery of the examples.

Run it as `build.py BUILD_FOLDER SITE_FOLDER`. The build must have the examples and the Python
package, which must be importable. A public name without documentation is an error, and so is any
warning from Doxygen or Sphinx.
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import check_names
import gallery
import reference_pages

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]


def toctree(caption: str, pages: list[str]) -> str:
    return f"\n```{{toctree}}\n:hidden:\n:caption: {caption}\n\n" + "\n".join(pages) + "\n```\n"


def write_manual(source: Path) -> None:
    """Copies the manual, with the README as the front page. Its links give the pages' order."""
    shutil.copytree(ROOT / "docs", source / "docs")
    for name in ("CHANGELOG.md", "CONTRIBUTING.md", "LICENSE"):
        shutil.copy(ROOT / name, source)
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    tutorials = re.findall(r"\]\((docs/tutorials/\w+)\.md\)", readme)
    manual = re.findall(r"^\| \[[^]]+\]\((docs/\w+)\.md\)", readme, re.M)
    contents = [
        toctree("Tutorials", [*tutorials, "gallery/index"]),
        toctree("Manual", manual),
        toctree("Reference", ["cpp/index", "python/index"]),
        toctree("Project", ["CHANGELOG", "CONTRIBUTING"]),
    ]
    (source / "index.md").write_text(readme + "".join(contents), encoding="utf-8")


def main() -> None:
    build, site = (Path(argument).resolve() for argument in sys.argv[1:])
    work = build / "site"
    source = work / "source"
    shutil.rmtree(work, ignore_errors=True)
    source.mkdir(parents=True)

    xml = check_names.check(work)
    write_manual(source)
    reference_pages.write_cpp(xml, source / "cpp")
    reference_pages.write_python(source / "python")
    gallery.write(build, source / "gallery")

    options = ["--quiet", "--fail-on-warning", "--jobs", "auto", "--conf-dir", str(HERE)]
    command = [sys.executable, "-m", "sphinx", *options, "--doctree-dir", str(work / "trees")]
    path = os.pathsep.join([str(HERE), os.environ.get("PYTHONPATH", "")])
    environment = {**os.environ, "BATTEN_DOXYGEN_OUTPUT": str(work), "PYTHONPATH": path}
    sys.exit(subprocess.run([*command, source, site], env=environment).returncode)


if __name__ == "__main__":
    main()
