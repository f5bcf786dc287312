"""examples/register_volumes.py, run as a user runs it."""

import re
import subprocess
import sys
from pathlib import Path

import pytest
from PIL import Image

pytest.importorskip("torch")

SCRIPT = Path(__file__).resolve().parents[2] / "examples" / "register_volumes.py"


def test_it_removes_most_of_the_difference_and_draws_both_states(tmp_path):
    picture = tmp_path / "registration.png"
    command = [sys.executable, SCRIPT, "--size", "24", "--steps", "60", "--picture", picture]
    result = subprocess.run(command, capture_output=True, text=True, timeout=300)
    assert result.returncode == 0, result.stderr
    before, after = map(float, re.search(r"from (\S+) to (\S+)", result.stdout).groups())
    assert after < before / 4
    with Image.open(picture) as drawn:
        assert drawn.size == (768, 512)
