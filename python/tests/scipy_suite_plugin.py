"""A pytest plugin that aims SciPy's installed interpolation tests at batten."""

import pytest
import scipy.interpolate
import scipy.ndimage
from scipy._lib import _array_api

from batten import interpolate, ndimage

for name in ndimage.__all__:
    setattr(scipy.ndimage, name, getattr(ndimage, name))
for name in interpolate.__all__:
    setattr(scipy.interpolate, name, getattr(interpolate, name))

# It would look each function up in SciPy's own table of supported array libraries.
_array_api.make_xp_test_case = lambda *functions, **options: lambda test: test


@pytest.fixture
def xp():
    return _array_api.np_compat
