"""SciPy's own tests, run from its installation against batten."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
import scipy

# For each subpackage, its files and the least number of tests in them.
SUITES = {
    "ndimage": (["test_interpolation.py", "test_splines.py", "test_datatypes.py"], 1000),
    "interpolate": (["test_ndgriddata.py"], 40),
}


@pytest.mark.skipif(
    not scipy.__version__.startswith("1.18."),
    reason="the plugin knows only SciPy 1.18's test helpers",
)
@pytest.mark.parametrize("subpackage", SUITES)
def test_scipys_own_tests_pass(tmp_path, subpackage):
    files, least = SUITES[subpackage]
    suite = Path(scipy.__file__).parent / subpackage / "tests"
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
        [sys.executable, "-m", "pytest", *options, *(suite / name for name in files)],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(os.path.abspath(entry) for entry in path)},
        capture_output=True,
        text=True,
    )
    assert run.returncode == 0, run.stdout[-4000:] + run.stderr
    assert int(re.search(r"(\d+) passed", run.stdout)[1]) > least
