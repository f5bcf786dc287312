"""Streamed calls whose input or output is stored in chunks, as Zarr and HDF5 arrays are.

Such an array is read or written through slices, a block at a time.
"""

import itertools
import math
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from batten import _clipping, _core
from batten._call import is_array, is_stored
from batten._clipping import Range
from batten._libraries import library_of, to_numpy
from batten._operand import DType, Shape
from batten._regions import PlannedCall, Region
from batten._scalars import flag, integer
from batten._streaming import reporting

_USUAL_BUDGET = 1 << 30

# With their halos, blocks with fewer inputs and outputs than this would mostly repeat work.
_THINNEST_SIDE = 8


def call_if_stored(name: str, input: Any, arguments: dict[str, Any]) -> Any:
    """Return the result of a compiled function's call, or None if it is not one of these."""
    if hasattr(input, "_batten_take_call"):
        return input._batten_take_call(name, arguments)
    device, budget, progress = (
        arguments.get(key) for key in ("device", "memory_budget", "progress")
    )
    reports = progress is not None and flag("progress", progress)
    output = arguments["output"]
    if (device is None and budget is None and not reports) or not (
        is_stored(input) or is_stored(output)
    ):
        return None
    if not hasattr(input, "shape"):
        input = np.asarray(input)
    call = PlannedCall(name, input.shape, library_of(input).dtype(input.dtype), arguments)
    if not is_array(output):
        output = np.empty(call.shape, call.dtype)
    _check_output(input, output, call.shape)
    budget = _USUAL_BUDGET if budget is None else integer("memory_budget", budget)
    _BlockedCall(call, input, output, device, budget).run(progress)
    return output


def _check_output(input: Any, output: Any, shape: Shape) -> None:
    if tuple(output.shape) != shape:
        raise _core.InvalidType(
            f"output has shape {tuple(output.shape)}, but must have shape {shape}"
        )
    # Zarr names an array by its store_path, and h5py by its id.
    names = [
        (getattr(input, key, None), getattr(output, key, None)) for key in ("store_path", "id")
    ]
    if input is output or any(a is not None and a == b for a, b in names):
        raise _core.InvalidArgument(
            "output is the input, but a stored array cannot be changed in place a block at a time"
        )


class _BlockedCall:
    def __init__(
        self, call: PlannedCall, input: Any, output: Any, device: Any, budget: int
    ) -> None:
        self._call = call
        self._input = input
        self._output = output
        self._device = device
        self._budget = budget
        self._block = self._choose_block()

    def run(self, progress: Any) -> None:
        total, done = math.prod(self._call.shape), 0
        with reporting(progress) as report:

            def go_on() -> None:
                if not report(done, total):
                    raise _core.Cancelled("the call was cancelled")

            go_on()
            limits = self._limits(go_on) if self._call.clips and total > 0 else None
            for region in _regions(self._call.plan.output_shape, self._block):
                result = self._compute(region)
                if limits is not None:
                    items = self._items_of(region)
                    result = self._call.clip(np, result, (limits[0][items], limits[1][items]))
                self._output[tuple(region[self._call.lifted :])] = (
                    result[0] if self._call.lifted else result
                )
                done += result.size
                go_on()

    def _compute(self, region: Region) -> Any:
        plan = self._call.plan
        return to_numpy(
            plan._compute_on(self._device, plan.take(self._input, region), region, self._call.dtype)
        )

    def _items_of(self, region: Region) -> tuple[slice, ...]:
        return tuple(slice(1) if a in self._call.axes else part for a, part in enumerate(region))

    def _limits(self, go_on: Callable[[], None]) -> Range:
        """Read the input once more. If cval may widen its ranges, compute the result too."""
        call = self._call
        needed = call.plan._batten_state.operation.largest_block(self._block)
        limits = call.scaled(
            np,
            self._ranges(
                lambda region: to_numpy(self._input[tuple(region)]),
                call.plan.input_shape,
                needed,
                go_on,
            ),
        )
        if call.cval is None or np.all((limits[0] <= call.cval) & (call.cval <= limits[1])):
            return limits
        reached = self._ranges(self._compute, call.shape, self._block, go_on)
        return _clipping.widened(np, limits, reached, call.cval)

    def _ranges(
        self, read: Callable[[Region], Any], shape: Shape, block: Shape, go_on: Callable[[], None]
    ) -> Range:
        items = [1 if axis in self._call.axes else n for axis, n in enumerate(shape)]
        low, high = np.full(items, math.inf), np.full(items, -math.inf)
        for region in _regions(shape, block):
            own = self._items_of(region)
            least, greatest = _clipping.range_of(np, read(region), self._call.axes)
            low[own], high[own] = np.minimum(low[own], least), np.maximum(high[own], greatest)
            go_on()
        return low, high

    def _bytes(self, block: Shape) -> int:
        """Return a bound for one block: its arrays, their copies, and the library's scratch."""
        needed = self._call.plan._batten_state.operation.largest_block(block)
        read, written = math.prod(needed), math.prod(block)
        wide: DType = np.promote_types(self._call.input_type, np.float64)
        hull = max(read, written, math.prod(map(max, needed, block)))
        if self._call.filters_lines:  # Whichever pass is first, it reduces its own axis.
            shares = [m / n for n, m in zip(needed, block, strict=True) if n != m]
            hull = math.ceil(hull * min(1, max(shares, default=1)))
        return 3 * read * self._call.input_type.itemsize + 3 * (written + hull) * wide.itemsize

    def _choose_block(self) -> Shape:
        """Halve the longest side until a block fits, in whole chunks for as long as possible."""
        block = list(self._call.plan.output_shape)
        chunks = getattr(self._output, "shards", None) or getattr(self._output, "chunks", None)
        units = (
            [*[1] * self._call.lifted, *chunks] if isinstance(chunks, tuple) else [1] * len(block)
        )
        thinnest = [math.ceil(_THINNEST_SIDE * share) for share in self._call.kept_shares()]
        while 0 not in block and self._bytes(tuple(block)) > self._budget:
            axis = max(
                range(len(block)),
                key=lambda a: (block[a] > max(units[a], thinnest[a]), block[a] / thinnest[a]),
            )
            if block[axis] <= thinnest[axis]:
                raise _core.InvalidArgument(
                    f"memory_budget is {self._budget} bytes, but must be at least "
                    f"{self._bytes(tuple(block))} for one block of this call"
                )
            unit = units[axis] if block[axis] > units[axis] else 1
            block[axis] = math.ceil(block[axis] / unit / 2) * unit
        return tuple(block)


def _regions(shape: Shape, block: Shape) -> Iterator[Region]:
    return itertools.product(
        *(
            [slice(begin, min(begin + side, n)) for begin in range(0, n, max(side, 1))]
            for n, side in zip(shape, block, strict=True)
        )
    )
