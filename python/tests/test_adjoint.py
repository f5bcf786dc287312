"""batten.adjoint and Weights.adjoint, against the transposes of SciPy's matrices."""

import inspect

import numpy as np
import pytest
import scipy.ndimage
from numpy.testing import assert_allclose, assert_array_equal

import batten
from batten import adjoint, interpolate, ndimage, transform

RANDOM = np.random.default_rng(0)
SHAPE = (4, 5)
MODES = ["constant", "grid-constant", "nearest", "mirror", "grid-wrap", "wrap"]
POINTS = RANDOM.uniform(-2, 6, (2, 3, 4))
MATRIX = [[0.9, 0.3], [-0.2, 1.1]]
CALLS = {
    "zoom": ((1.5, 0.8),),
    "shift": ((0.4, -1.3),),
    "rotate": (25.0,),
    "affine_transform": (MATRIX, (0.3, -0.4), (3, 6)),
    "map_coordinates": (POINTS,),
}


def transposed(forward, values, shape=SHAPE):
    units = np.eye(np.prod(shape)).reshape(-1, *shape)
    return np.reshape([np.sum(forward(unit) * values) for unit in units], shape)


@pytest.mark.parametrize("name", CALLS)
@pytest.mark.parametrize("order", range(6))
def test_the_transpose_of_scipys_matrix(name, order, place):
    for mode in MODES:

        def forward(x, mode=mode):
            return getattr(scipy.ndimage, name)(x, *CALLS[name], order=order, mode=mode)

        values = RANDOM.normal(size=forward(np.zeros(SHAPE)).shape)
        arguments = [place.put(POINTS)] if name == "map_coordinates" else CALLS[name]
        got = getattr(adjoint, name)(
            place.put(values), SHAPE, *arguments, order=order, mode=mode, cval=3
        )
        assert isinstance(got, place.kind)
        assert_allclose(place.get(got), transposed(forward, values), rtol=0, atol=1e-11)


@pytest.mark.parametrize(
    ("name", "arguments", "options"),
    [
        ("spline_filter", (4,), {}),
        ("spline_filter1d", (2, 0), {"mode": "reflect"}),
        (
            "projective_transform",
            ([[1, 0.1, 0], [0, 1, 0.2], [0.01, 0.02, 1]], (6, 3)),
            {"keys": -0.5},
        ),
        ("resample", (ndimage.Placement(2.0), ndimage.Placement(1.5, 0.2), (5, 5)), {}),
        ("warp", (POINTS / 4, ndimage.Placement((1, 2))), {"mode": "reflect"}),
        ("shift", (RANDOM.normal(size=4),), {"batched": True}),
        ("map_coordinates", (RANDOM.uniform(0, 4, (4, 1, 2, 3)),), {"batched": True}),
        ("zoom", (2,), {"axes": 1, "grid_mode": True, "mode": "nearest"}),
    ],
)
def test_the_transpose_of_battens_own_matrix(name, arguments, options):
    def forward(x):
        return getattr(ndimage, name)(x, *arguments, **options)

    values = RANDOM.normal(size=(*forward(np.zeros(SHAPE)).shape, 2)).view(complex)[..., 0]
    got = getattr(adjoint, name)(values, SHAPE, *arguments, **options)
    assert_allclose(got, transposed(forward, values), rtol=0, atol=1e-11)


@pytest.mark.parametrize("name", adjoint.__all__)
def test_the_further_parameters_are_the_forward_calls(name):
    module = transform if name in transform.__all__ else ndimage
    forward = list(inspect.signature(getattr(module, name)).parameters.values())[1:]
    lacked = ("device", "memory_budget", "progress", "labels", "nan_policy")
    whole = [each for each in forward if each.name not in lacked]
    assert list(inspect.signature(getattr(adjoint, name)).parameters.values())[2:] == whole


def test_the_result_has_the_values_type_unless_that_is_an_integer():
    assert adjoint.zoom(np.ones(4, np.float32), (2,), 2).dtype == np.float32
    assert adjoint.zoom([1, 2, 3], (2,), 1.5, order=1).tolist() == [2, 4]
    assert adjoint.zoom([1, 2, 3], (2,), 1.5).dtype == np.float64
    output = np.empty(2, np.float16)
    assert adjoint.affine_transform([1.0, 2.0, 3.0], (2,), [0.5], output=output, order=1) is output
    assert_array_equal(output, [2, 4])


def test_shapes_that_do_not_fit_are_named():
    with pytest.raises(
        batten.InvalidArgument, match=r"values has shape \(3,\).*\(2,\) gives shape \(4,\)"
    ):
        adjoint.zoom([1.0, 2.0, 3.0], (2,), 2)
    with pytest.raises(batten.InvalidArgument, match="input_shape"):
        adjoint.zoom([1.0, 2.0], (-1,), 2)
    with pytest.raises(batten.InvalidArgument, match="input_shape"):
        adjoint.zoom([1.0, 2.0], None, 2)


@pytest.mark.parametrize("method", ["linear", "nearest"])
def test_the_adjoint_of_weights_is_their_sparse_transpose(method, place):
    points, queries = RANDOM.random((30, 2)), RANDOM.random((6, 7, 2))
    weights = interpolate.Weights(place.put(points), place.put(queries), method)
    values = RANDOM.normal(size=(6, 7, 3))
    want = weights.to_sparse().T @ values.reshape(42, 3)
    assert_allclose(place.get(weights.adjoint(place.put(values))), want, rtol=0, atol=1e-12)
    with pytest.raises(batten.InvalidArgument, match="queries' shape"):
        weights.adjoint(place.put(values[1:]))
