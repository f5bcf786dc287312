"""batten as a guest in a process: its exit, its signals, its variables and its schedulers."""

import os
import signal
import subprocess
import sys
import textwrap
import time

import dask.array
import numpy as np
import pytest

import batten.dask

HEAD = "import threading, time, numpy as np, batten\nfrom batten import *\n"


def command(script):
    return [sys.executable, "-c", HEAD + textwrap.dedent(script)]


def run(script, **variables):
    done = subprocess.run(
        command(script), env=os.environ | variables, capture_output=True, text=True, timeout=120
    )
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout.strip()


@pytest.mark.parametrize(
    "call",
    [
        "ndimage.rotate(picture, 10)",
        "ndimage.zoom(picture, 2, progress=lambda done, total: time.sleep(0.001))",
        "ndimage.geometric_transform(picture, lambda index: index)",
        "ndimage.geometric_transform(picture, lambda index: (SlowNumber(), 0))",
        "ndimage.shift(Slow(), 1, np.float32)",
        "ndimage.map_coordinates(picture, [Slow(), Slow()])",
        "interpolate.LinearNDInterpolator(picture[:, :2], picture[:, 0])(picture[:, 2:4])",
        "nufft.nufft1d1(picture[0], picture[0] + 0j, 64)",
        "image.resize([picture, picture], (9, 9))",
    ],
)
def test_the_process_exits_while_daemon_threads_are_in_calls(call):
    run(f"""
        picture = np.random.default_rng(0).random((60, 60), np.float32)
        class Slow:
            def __array__(self, dtype=None, copy=None):
                time.sleep(0.001)
                return picture
        class SlowNumber:
            def __float__(self):
                time.sleep(0.001)
                return 0.5
        class Lingers:  # It lets the threads run while the interpreter is being finalised.
            def __del__(self, sleep=time.sleep):
                sleep(0.1)
        def work():
            while True:
                {call}
        import sys
        sys.lingers = Lingers()
        for _ in range(3):
            threading.Thread(target=work, daemon=True).start()
        time.sleep(0.1)
    """)


def test_the_variables_set_the_default_threads():
    script = """
        print(get_num_threads())
        set_num_threads(2)
        print(get_num_threads())
    """
    assert run(script, OMP_NUM_THREADS="5", BATTEN_NUM_THREADS="").split() == ["5", "2"]
    assert run(script, OMP_NUM_THREADS="1", BATTEN_NUM_THREADS="3").split() == ["3", "2"]


def test_ctrl_c_stops_a_long_block_whose_progress_moves():
    script = """
        import signal
        signal.signal(signal.SIGINT, signal.default_int_handler)
        try:
            ndimage.affine_transform(
                np.ones((8,) * 5), np.full((5, 5), 0.01), 0, (20,) * 5, order=5, mode="mirror",
                progress=lambda done, total: print(done, flush=True),
            )
        except KeyboardInterrupt:
            print("stopped", flush=True)
    """
    with subprocess.Popen(command(script), stdout=subprocess.PIPE, text=True) as child:
        try:
            while int(child.stdout.readline()) < 1000:
                pass
            child.send_signal(signal.SIGINT)
            start = time.monotonic()
            assert "stopped\n" in child.stdout
            assert time.monotonic() - start < 1
        finally:
            child.kill()


def test_small_pieces_do_not_pin_their_chunks():
    moved = batten.dask.shift(dask.array.ones((400, 400), chunks=200) + 1, 0.5, order=1)
    graph = dict(moved.__dask_graph__())
    pieces = dask.get(graph, [key for key in graph if key[0].startswith("piece-")])
    assert min(piece.size for piece in pieces) < 100
    for piece in pieces:
        assert piece.base is None or piece.base.size <= 2 * piece.size


def test_dask_with_query_planning():
    script = """
        import dask.array, batten.dask
        picture = np.random.default_rng(0).random((50, 60))
        chunked = (dask.array.from_array(picture, 20) * 2)[3:].rechunk(25)
        assert hasattr(chunked, "expr")
        twice = batten.dask.shift(batten.dask.zoom(chunked, 1.5) + 1, 0.5)
        want = ndimage.shift(ndimage.zoom(2 * picture[3:], 1.5) + 1, 0.5)
        np.testing.assert_allclose(twice.compute(), want, atol=1e-11)
        np.testing.assert_allclose(twice[5:].sum().compute(), want[5:].sum())
    """
    run(script, DASK_ARRAY__QUERY_PLANNING="True")


def test_the_callers_flush_to_zero_changes_no_bits():
    torch = pytest.importorskip("torch")
    tiny = np.random.default_rng(0).random((300, 300)) * 1e-310
    want = batten.ndimage.rotate(tiny, 10).tobytes()
    torch.set_flush_denormal(True)
    try:
        assert batten.ndimage.rotate(tiny, 10).tobytes() == want
        assert not (tiny * 2).any()
    finally:
        torch.set_flush_denormal(False)


def test_importing_batten_finds_nvidias_packages_for_every_later_call(tmp_path):
    (tmp_path / "nvidia").mkdir()
    script = f"""
    import importlib, sys, types
    sys.modules["nvidia"] = types.ModuleType("nvidia")  # A stub must not break the import.
    sys.path.insert(0, {str(tmp_path)!r})
    batten._core.set_nvidia_packages = lambda folders: print(folders[0])
    importlib.reload(batten._executors)
    """
    assert run(script) == str(tmp_path / "nvidia")
