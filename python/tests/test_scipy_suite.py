"""SciPy's own tests, run from its installation against batten."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
import scipy
import scipy.ndimage

FILES = ["test_interpolation.py", "test_splines.py", "test_datatypes.py"]


@pytest.mark.skipif(
    not scipy.__version__.startswith("1.18."),
    reason="the plugin knows only SciPy 1.18's test helpers",
)
def test_scipys_own_tests_pass(tmp_path):
    suite = Path(scipy.ndimage.__file__).parent / "tests"
    path = [
        Path(__file__).parent,
        *filter(None, os.environ.get("PYTHONPATH", "").split(os.pathsep)),
    ]
    options = [
        "-q",
        "--noconftest",
        "-p",
        "no:cacheprovider",
        "-p",
        "scipy_suite_plugin",
        "-W",
        "ignore::pytest.PytestUnknownMarkWarning",
    ]
    run = subprocess.run(
        [sys.executable, "-m", "pytest", *options, *(suite / name for name in FILES)],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(os.path.abspath(entry) for entry in path)},
        capture_output=True,
        text=True,
    )
    assert run.returncode == 0, run.stdout[-4000:] + run.stderr
    assert int(re.search(r"(\d+) passed", run.stdout)[1]) > 1000
