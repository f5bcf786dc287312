"""Writes the gallery: each example's source, with its picture and its report if it draws one."""

import ast
import shutil
import subprocess
from pathlib import Path

from reference_pages import contents, opening_comment, write_page

ROOT = Path(__file__).resolve().parents[2]
EXAMPLES = ROOT / "examples"

# The examples that draw a picture, with their arguments. The gallery runs each on the CPU.
DRAWING = {
    "demo": [],
    "resample_ct": [],
    "grid_csv": ["examples/grid_csv/soundings.csv", "--method", "natural", "--check"],
    "resize": [],
    "reconstruct": ["--size", "48"],
}
# This example needs PyTorch, so its picture is the manual's.
STORED_PICTURES = {"register_volumes": ROOT / "docs" / "registration.png"}


def code(language: str, text: str) -> str:
    return f"````{language}\n{text.strip()}\n````"


def run(build: Path, name: str, picture: Path) -> list[str]:
    """Draws an example's picture, and returns its command and its report."""
    program = build / "examples" / name / f"batten_{name}"
    command: list[str | Path] = [program, *DRAWING[name], "--cpu", "--picture", picture]
    report = subprocess.run(command, cwd=ROOT, check=True, capture_output=True, text=True).stdout
    lines = [line for line in report.splitlines() if not line.startswith("Picture")]
    return [
        code("sh", " ".join(["./run example", name, *DRAWING[name]])),
        code("text", "\n".join(lines)),
    ]


def write(build: Path, folder: Path) -> None:
    folder.mkdir()
    index = []
    sources = {path.parent.name: path for path in sorted(EXAMPLES.glob("*/main.cpp"))}
    sources |= {path.stem: path for path in sorted(EXAMPLES.glob("*.py"))}
    names = list(dict.fromkeys([*DRAWING, *STORED_PICTURES, *sources]))
    for name in names:
        source, picture = sources[name], folder / f"{name}.png"
        text = source.read_text(encoding="utf-8")
        is_python = source.suffix == ".py"
        summary = (
            (ast.get_docstring(ast.parse(text)) or "") if is_python else opening_comment(source)
        )
        report = run(build, name, picture) if name in DRAWING else []
        if name in STORED_PICTURES:
            shutil.copy(STORED_PICTURES[name], picture)
        shown = [f"![The picture that {name} draws]({picture.name})"] if picture.exists() else []
        listing = [f"## {source.relative_to(ROOT)}", code("python" if is_python else "cpp", text)]
        write_page(folder / f"{name}.md", name, [summary, *shown, *report, *listing])
        index += [f"## [{name}]({name}.md)", summary.partition("\n\n")[0], *shown]
    write_page(
        folder / "index.md",
        "Gallery of examples",
        [*index, contents(names).replace(":maxdepth: 1", ":hidden:")],
    )
