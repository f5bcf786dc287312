"""Runs the manual's Python blocks, and checks the results that their comments state."""

import ast
import re

import numpy as np
import pytest

import batten
import preludes
from pages import blocks_in

STATED_RESULT = re.compile(r"# (?:-> (?P<value>.+)|raises (?P<error>\w+))")
GPU_PACKAGES = ("cupy",)
OPTIONAL_PACKAGES = (*GPU_PACKAGES, "cv2", "dask", "jax", "mrinufft", "PIL", "torch", "torchvision")


@pytest.fixture(scope="module")
def pages_so_far():
    """For each page that has begun, its folder and the names that its blocks have defined."""
    return {}


@pytest.fixture
def names(block, pages_so_far, tmp_path, monkeypatch):
    """The block's globals. It runs in its page's folder."""
    folder, defined = pages_so_far.setdefault(block.page, (tmp_path, {}))
    monkeypatch.chdir(folder)
    if not defined:
        prelude = getattr(preludes, block.page.stem.lower(), dict)
        defined.update(prelude(), np=np)
    return defined


def skip_without_its_packages(code):
    """A block may also use a package that an earlier block of its page imported."""
    used = [node.id for node in ast.walk(ast.parse(code)) if isinstance(node, ast.Name)]
    for package in re.findall(r"^(?:import|from) (\w+)", code, re.M) + used:
        if package in GPU_PACKAGES and not batten.cuda_available():
            pytest.skip(f"{package} needs a CUDA device, and CUDA in this build")
        if package in OPTIONAL_PACKAGES:
            pytest.importorskip(package)


def assert_shown(got, shown):
    """Integers are shown in full, and other numbers to three digits."""
    got, shown = np.asarray(got), np.asarray(shown)
    assert got.shape == shown.shape
    if got.dtype.kind in "biu":
        np.testing.assert_array_equal(got, shown)
    else:
        np.testing.assert_allclose(got, shown, rtol=5e-3)


def run(statement, stated, filename, names):
    if not stated:
        exec(compile(ast.Module([statement], []), filename, "exec"), names)
        return
    assert isinstance(statement, ast.Expr), "only an expression can state its result"
    expression = compile(ast.Expression(statement.value), filename, "eval")
    if stated["value"]:
        assert_shown(eval(expression, names), eval(stated["value"], names))
    else:
        with pytest.raises(Exception) as raised:
            eval(expression, names)
        assert raised.type.__name__ == stated["error"]


@pytest.mark.filterwarnings("ignore::RuntimeWarning:scipy.*")
@pytest.mark.parametrize("block", blocks_in("python"), ids=str)
def test_block_runs(block, names):
    skip_without_its_packages(block.code)
    # Padded, so that a failure names the page's own line.
    code = "\n" * (block.line - 1) + block.code
    if not batten.cuda_available():
        code = code.replace('device="cuda"', 'device="cpu"')
    results = dict(enumerate(map(STATED_RESULT.search, code.splitlines()), start=1))
    for statement in ast.parse(code, block.page).body:
        run(statement, results.pop(statement.end_lineno, None), block.page, names)
    assert not any(results.values()), "a stated result must follow a whole statement"
