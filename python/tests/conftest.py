import os

import pytest

from places import PLACES

# Or JAX would take most of the GPU from the other libraries.
os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
os.environ.setdefault("JAX_NUM_CPU_DEVICES", "2")  # For shard_map.


@pytest.fixture(params=PLACES)
def place(request):
    """An array library and a device. It skips where the machine has no such thing."""
    return PLACES[request.param]()
