import enum
from collections.abc import Callable, Sequence
from typing import Any, TypedDict, TypeVar, overload

import numpy as np
from typing_extensions import Unpack

_Call = TypeVar("_Call", bound=Call)
_Result = TypeVar("_Result")

__version__: str
DTYPES: tuple[np.dtype[Any], ...]
SIMPLEX_TOLERANCE: float

class InvalidArgument(ValueError, RuntimeError): ...
class InvalidType(InvalidArgument, TypeError): ...
class SingularSystem(InvalidArgument, np.linalg.LinAlgError): ...
class CudaError(RuntimeError): ...
class BackendUnavailable(RuntimeError): ...
class Cancelled(RuntimeError): ...
class OutOfMemory(MemoryError): ...

class Executor:
    @property
    def threads(self) -> int: ...
    def with_streaming(
        self, budget: int | None, progress: Callable[[int, int], bool], /
    ) -> Executor: ...
    def refuse_capture(self, what: str, /) -> None: ...
    def synchronize(self) -> None: ...
    def trim(self) -> None: ...

class View:
    @property
    def data(self) -> int: ...
    @property
    def dtype(self) -> np.dtype[Any]: ...
    @property
    def shape(self) -> tuple[int, ...]: ...
    @property
    def strides(self) -> tuple[int, ...]: ...
    @property
    def on_device(self) -> bool: ...

class Operand(View):
    @property
    def owner(self) -> Any: ...

class KeptArray(View):
    def lend_to_unknown_streams(self) -> None: ...

class Library:
    @property
    def has_streams(self) -> bool: ...
    def device(self, array: Any, /) -> int: ...
    def stream(self, device: int, /) -> int: ...
    def read(self, array: Any, device: int, stream: int, /) -> Operand: ...
    def empty(
        self, like: Any, shape: tuple[int, ...], dtype: np.dtype[Any], device: int, /
    ) -> Operand: ...

class PythonLibrary(Library): ...
class StreamedPythonLibrary(Library): ...

class NumPy(Library):
    def __init__(self, numpy: object, /) -> None: ...

class CuPy(Library):
    def __init__(self, cupy: object, /) -> None: ...

class Torch(Library):
    def __init__(
        self,
        torch: object,
        natives: dict[np.dtype[Any], Any],
        current_stream: Callable[[int], int],
        probes: tuple[Callable[[], object], ...],
        /,
    ) -> None: ...
    def numpy_type(self, native: object, /) -> np.dtype[Any]: ...
    def check(self, array: object, /) -> None: ...
    def may_be_tracing(self) -> bool: ...

class Call:
    input: Operand
    def __init__(
        self, array: object, name: str = "input", stream: int | None = None, /
    ) -> None: ...
    @property
    def device(self) -> int: ...
    @property
    def name(self) -> str: ...
    @property
    def _stream(self) -> int: ...
    def again(self: _Call) -> _Call:
        """Return a call on the same input, on what is now the current stream."""
    def second_input(self, name: str, array: object, /) -> Operand:
        """Take another array from the input's device. A list of numbers may go with any input."""
    def _take(self, name: str, array: object, writable: bool, /) -> Operand: ...
    def empty(self, shape: tuple[int, ...], dtype: np.dtype[Any], /) -> Operand: ...
    def result(self, filled: Operand, /) -> Any:
        """Return an operand from empty() as an array of the input's kind."""
    def execute(self, function: Callable[..., _Result], arguments: tuple[Any, ...], /) -> _Result:
        """Return function(executor, *arguments), in order with the streams of the call's arrays."""
    def run(
        self,
        function: Callable[..., None],
        output: object,
        shape: tuple[int, ...],
        default: np.dtype[Any],
        arguments: tuple[Any, ...],
        /,
    ) -> Any:
        """Call function(executor, input, output, *arguments), and return the filled output.

        `output` is an array of `shape`, a data type, or None for the type `default`.
        """

class Imported:
    @property
    def view(self) -> View: ...

class Scratch:
    def __init__(
        self,
        executor: Executor,
        shape: Sequence[int],
        dtype: np.dtype[Any],
        stream_owner: object,
        /,
    ) -> None: ...
    @property
    def view(self) -> View: ...

def allocate(executor: Executor, shape: Sequence[int], dtype: np.dtype[Any], /) -> KeptArray: ...
def keep_copy(executor: Executor, source: View, dtype: np.dtype[Any], /) -> KeptArray: ...
def copy_kept(executor: Executor, source: KeptArray, output: View, /) -> None: ...
def export_array(array: KeptArray, device: int, /) -> Any: ...

class GriddataOptions:
    def __init__(
        self,
        method: str,
        fill_value: complex,
        rescale: bool,
        extrapolate: bool,
        max_distance: float,
        p: float,
        simplex_tolerance: float,
        /,
    ) -> None: ...

class Geometry:
    def table_shape(self, table: int, /) -> tuple[int, ...]: ...

class Interpolant: ...

class WeightTable:
    @property
    def offsets(self) -> KeptArray: ...
    @property
    def indices(self) -> KeptArray: ...
    @property
    def weights(self) -> KeptArray: ...

class Nufft:
    @overload
    def __init__(
        self,
        dtype: np.dtype[Any],
        grid: Sequence[int],
        eps: float,
        oversampling: float,
        batch: int,
        /,
    ) -> None: ...
    @overload
    def __init__(
        self,
        dtype: np.dtype[Any],
        modes: Sequence[int] | None,
        eps: float,
        sign: int,
        fft_order: bool,
        batch: int,
        /,
    ) -> None: ...
    @property
    def eps(self) -> float: ...
    def output_shape(self, adjoint: bool, input: View, /) -> tuple[int, ...]: ...
    def set_points(
        self, executor: Executor, points: Sequence[View], targets: Sequence[View], /
    ) -> None: ...
    def run(self, executor: Executor, input: View, output: View, adjoint: bool, /) -> None: ...
    def gradient(
        self,
        executor: Executor,
        of_targets: bool,
        at_points: View,
        at_targets: View,
        output: View,
        /,
    ) -> None: ...
    def tangent(
        self,
        executor: Executor,
        adjoint: bool,
        input: View,
        points: View | None,
        targets: View | None,
        output: View,
        /,
    ) -> None: ...

class SenseMap(enum.Enum):
    forward = 0
    adjoint = 1
    normal = 2
    unweighted_adjoint = 3
    weighted_forward = 4

class Sense:
    @property
    def eps(self) -> float: ...
    @property
    def samples_shape(self) -> tuple[int, ...]: ...
    def output_shape(self, map: SenseMap, input: View, /) -> tuple[int, ...]: ...
    def run(self, executor: Executor, input: View, output: View, map: SenseMap, /) -> None: ...
    def set_maps(self, executor: Executor, maps: View, /) -> None: ...
    def set_weights(self, executor: Executor, weights: View, /) -> None: ...

def make_sense(
    executor: Executor,
    is_double: bool,
    points: Sequence[View],
    shape: Sequence[int],
    maps: View | None,
    weights: View | None,
    eps: float,
    toeplitz: bool,
    batch: int,
    /,
) -> Sense: ...
def density(
    executor: Executor,
    points: Sequence[View],
    shape: Sequence[int],
    rounds: int,
    oversampling: float,
    normalize: bool,
    output: View,
    /,
) -> None: ...
def make_calls_of(call: type[Call], /) -> None: ...
def executor_for(device: int, stream: int, /) -> Executor: ...
def set_threads(threads: int, /) -> None: ...
def used_devices() -> tuple[int, ...]: ...
def set_nvidia_packages(folders: Sequence[str], /) -> None: ...
def find_libraries_with(find: Callable[[object], Library], by_type: dict[type, Any], /) -> None: ...
def library_of(array: object, /) -> Any: ...
def make_operand(
    owner: object,
    data: int,
    dtype: np.dtype[Any],
    shape: Sequence[int],
    strides: Sequence[int],
    unit: int,
    on_device: bool,
    /,
) -> Operand: ...
def operand_of(view: View, owner: object, /) -> Operand: ...
def numpy_operand(array: object, /) -> Operand: ...
def device_of(address: int, /) -> int: ...
def cuda_available() -> bool: ...
def copy(executor: Executor, input: View, output: View, /) -> None: ...
def import_array(source: object, on_device: bool, writable: bool, /) -> Imported: ...
def griddata_shape(
    points: Sequence[int], values: Sequence[int], queries: Sequence[int], /
) -> tuple[int, ...]: ...
def query_shape(points: Sequence[int], queries: Sequence[int], /) -> tuple[int, ...]: ...
def griddata(
    executor: Executor,
    points: View,
    values: View,
    queries: View | Sequence[View],
    options: GriddataOptions,
    output: View,
    /,
) -> None: ...
def make_geometry(executor: Executor, points: View, options: GriddataOptions, /) -> Geometry: ...
def triangulate(executor: Executor, points: View, /) -> Geometry: ...
def write_table(executor: Executor, mesh: Geometry, table: int, output: View, /) -> None: ...
def find_simplex(
    executor: Executor, mesh: Geometry, queries: View, tolerance: float, output: View, /
) -> None: ...
def closest_simplex(
    executor: Executor,
    mesh: Geometry,
    queries: View,
    simplices: View,
    points: View,
    distances: View,
    /,
) -> None: ...
def make_interpolant(
    executor: Executor, geometry: Geometry, values: View, options: GriddataOptions, /
) -> Interpolant: ...
def evaluate(
    executor: Executor,
    interpolant: Interpolant,
    queries: View | Sequence[View],
    options: GriddataOptions,
    output: View,
    /,
) -> None: ...
def make_weights(
    executor: Executor,
    geometry: Geometry,
    queries: View | Sequence[View],
    options: GriddataOptions,
    /,
) -> WeightTable: ...
def restore_weights(
    executor: Executor,
    point_count: int,
    queries: Sequence[int],
    indices: View,
    weights: View,
    offsets: View,
    /,
) -> WeightTable: ...
def apply_weights(
    executor: Executor, values: View, output: View, table: WeightTable, fill_value: complex, /
) -> None: ...
def apply_adjoint(
    executor: Executor, table: WeightTable, values: View, output: View, /
) -> None: ...

class SearchTree: ...

def build_tree(executor: Executor, points: View, box: Sequence[float], /) -> SearchTree: ...
def query_nearest(
    executor: Executor,
    tree: SearchTree,
    queries: View,
    p: float,
    upper_bound: float,
    distances: View,
    indices: View,
    /,
) -> None: ...
def count_within(
    executor: Executor,
    tree: SearchTree,
    queries: View,
    radius: View | complex,
    p: float,
    output: View,
    /,
) -> None: ...
def list_within(
    executor: Executor, tree: SearchTree, queries: View, radius: View | complex, p: float, /
) -> list[KeptArray]: ...
def list_pairs(executor: Executor, tree: SearchTree, radius: float, p: float, /) -> KeptArray: ...

class FittedRbf:
    @property
    def points(self) -> KeptArray: ...
    @property
    def values(self) -> KeptArray: ...
    @property
    def smoothing(self) -> KeptArray: ...

def fit_rbf(
    executor: Executor,
    points: View,
    values: View,
    smoothing: View | complex,
    kernel: str,
    neighbors: int | None,
    epsilon: float | None,
    degree: int | None,
    /,
) -> FittedRbf: ...
def evaluate_rbf(
    executor: Executor, fit: FittedRbf, queries: View | Sequence[View], output: View, /
) -> None: ...

class ImageRecipe:
    def __init__(
        self,
        height: int,
        width: int | None,
        max_size: int | None,
        like: str,
        filter: str | None,
        alpha: bool,
        box: Sequence[float] | None,
        reducing_gap: float | None,
        channels_first: bool | None,
        /,
    ) -> None: ...
    def add_preprocessing(
        self,
        crop: Sequence[int] | None,
        rounds_down: bool,
        swap_rb: bool,
        scale: float,
        mean: Sequence[float],
        std: Sequence[float],
        v2: bool,
        /,
    ) -> None: ...
    def result_shape(self, images: View, /) -> tuple[int, ...]: ...

def apply_recipe(
    executor: Executor, images: View, output: View, recipe: ImageRecipe, /
) -> None: ...
def apply_recipe_to_list(
    executor: Executor,
    images: Sequence[View],
    outputs: Sequence[View],
    to_list: bool,
    recipe: ImageRecipe,
    /,
) -> None: ...

# The functions of ndimage take their arguments as the caller gave them. bindings/task_call.hpp
# describes `task`.
class _Options(TypedDict):
    order: object
    mode: object
    cval: object
    prefilter: object
    allow_float32: object
    axes: object
    keys: object
    labels: object
    nan_policy: object

class _Streamed(_Options):
    device: object
    memory_budget: object
    progress: object

def spline_filter1d(
    input: object,
    axis: object,
    output: object,
    *,
    order: object,
    mode: object,
    allow_float32: object,
    task: object,
) -> Any: ...
def spline_filter(
    input: object,
    output: object,
    *,
    order: object,
    mode: object,
    allow_float32: object,
    axes: object,
    device: object,
    memory_budget: object,
    progress: object,
    task: object,
) -> Any: ...
def map_coordinates(
    input: object,
    coordinates: object,
    output: object,
    batched: object,
    task: object,
    **options: Unpack[_Options],
) -> Any: ...
def geometric_transform(
    input: object,
    mapping: object,
    output_shape: object,
    output: object,
    **options: Unpack[_Options],
) -> Any: ...
def affine_transform(
    input: object,
    matrix: object,
    offset: object,
    output_shape: object,
    output: object,
    batched: object,
    task: object,
    **options: Unpack[_Streamed],
) -> Any: ...
def projective_transform(
    input: object,
    matrix: object,
    output_shape: object,
    output: object,
    batched: object,
    task: object,
    **options: Unpack[_Options],
) -> Any: ...
def shift(
    input: object,
    shift: object,
    output: object,
    batched: object,
    task: object,
    **options: Unpack[_Streamed],
) -> Any: ...
def zoom(
    input: object,
    zoom: object,
    output: object,
    grid_mode: object,
    keep_edge: object,
    task: object,
    **options: Unpack[_Streamed],
) -> Any: ...
def rotate(
    input: object,
    angle: object,
    output: object,
    reshape: object,
    task: object,
    **options: Unpack[_Options],
) -> Any: ...
def resample(
    input: object,
    source: object,
    target: object,
    output_shape: object,
    output: object,
    like: object,
    task: object,
    **options: Unpack[_Streamed],
) -> Any: ...
def placement_from_affine(affine: object) -> tuple[Any, Any, Any]: ...
def upright_grid(
    scan: object, shape: object, spacing: object
) -> tuple[tuple[Any, Any, Any], tuple[int, ...]]: ...
def warp(
    input: object,
    displacement: object,
    source: object,
    target: object,
    output: object,
    batched: object,
    like: object,
    task: object,
    **options: Unpack[_Options],
) -> Any: ...
def grid_sample(
    input: object,
    grid: object,
    align_corners: object,
    output: object,
    batched: object,
    task: object,
    **options: Unpack[_Options],
) -> Any: ...
def plan_zoom(
    input_shape: object,
    zoom: object,
    grid_mode: object,
    keep_edge: object,
    **options: Unpack[_Options],
) -> Operation: ...
def plan_shift(input_shape: object, shift: object, **options: Unpack[_Options]) -> Operation: ...
def plan_affine(
    input_shape: object,
    matrix: object,
    offset: object,
    output_shape: object,
    **options: Unpack[_Options],
) -> Operation: ...
def plan_filter(
    input_shape: object, *, order: object, mode: object, allow_float32: object, axes: object
) -> Operation: ...
def make_spline(call: Call, input: Operand, **options: Unpack[_Options]) -> Spline: ...

class Operation:
    @property
    def input_shape(self) -> tuple[int, ...]: ...
    @property
    def output_shape(self) -> tuple[int, ...]: ...
    def largest_block(self, region: Sequence[int], /) -> tuple[int, ...]: ...
    def input_region(
        self, origin: Sequence[int], shape: Sequence[int], /
    ) -> list[tuple[int, int, int, int]]: ...
    def compute(
        self,
        block: object,
        origin: Sequence[int],
        shape: Sequence[int],
        output: object,
        widens: bool,
        device: str | None,
    ) -> Any: ...

class Spline:
    @property
    def input(self) -> KeptArray: ...
    def sample(self, home: Call, coordinates: object, output: object) -> Any: ...
    def gradient(self, home: Call, coordinates: object, output: object) -> Any: ...
    def sample_with_gradient(self, home: Call, coordinates: object) -> tuple[Any, Any]: ...

class RegularGridOptions:
    def __init__(
        self,
        method: str,
        bounds_error: bool,
        fill_value: complex | None,
        derivatives: Sequence[int],
        /,
    ) -> None: ...

class FittedGrid: ...

def fit_grid(
    executor: Executor, axes: Sequence[View], values: KeptArray, method: str, /
) -> FittedGrid: ...
def evaluate_grid(
    executor: Executor,
    grid: FittedGrid,
    queries: View,
    options: RegularGridOptions,
    output: View,
    /,
) -> None: ...
def interpn(
    executor: Executor,
    axes: Sequence[View],
    values: View,
    queries: View,
    options: RegularGridOptions,
    output: View,
    /,
) -> None: ...
def interpn_adjoint(
    executor: Executor,
    axes: Sequence[View],
    values: View,
    queries: View,
    options: RegularGridOptions,
    output: View,
    /,
) -> None: ...
def evaluate_on_grid(
    executor: Executor,
    grid: FittedGrid,
    queries: Sequence[View],
    options: RegularGridOptions,
    output: View,
    /,
) -> None: ...

class CurveMethod(enum.Enum):
    cubic = 0
    pchip = 1
    akima = 2
    makima = 3
    bspline = 4
    linear = 5
    nearest = 6
    nearest_up = 7
    previous = 8
    next = 9

class Extrapolation(enum.Enum):
    extend = 0
    periodic = 2
    error = 3

class CurveForm(enum.Enum):
    hermite = 0
    powers = 1
    bsplines = 2

class CurveOptions:
    """It borrows the arrays among the ends' values."""
    def __init__(
        self,
        method: CurveMethod,
        axis: int,
        degree: int,
        left: Sequence[tuple[int, View | complex]],
        right: Sequence[tuple[int, View | complex]],
        periodic: bool,
        sort: bool,
        check_finite: bool,
        /,
    ) -> None: ...

class FittedCurve:
    @property
    def form(self) -> CurveForm: ...
    @property
    def degree(self) -> int: ...
    @property
    def axis(self) -> int: ...
    @property
    def lines(self) -> tuple[int, ...]: ...
    @property
    def is_complex(self) -> bool: ...
    @property
    def low(self) -> float: ...
    @property
    def high(self) -> float: ...
    @property
    def way(self) -> float: ...
    @property
    def knots(self) -> KeptArray: ...
    @property
    def coefficients(self) -> KeptArray: ...

class FittedSurface:
    def knots(self, axis: int, /) -> KeptArray: ...
    @property
    def coefficients(self) -> KeptArray: ...

def fit_curve(
    executor: Executor, x: View, y: View, knots: View | None, options: CurveOptions, /
) -> FittedCurve: ...
def curve_from_slopes(
    executor: Executor, x: View, y: View, slopes: View, axis: int, /
) -> FittedCurve: ...
def curve_from_powers(executor: Executor, x: View, c: View, axis: int, /) -> FittedCurve: ...
def curve_from_bsplines(
    executor: Executor, t: View, c: View, degree: int, axis: int, /
) -> FittedCurve: ...
def evaluate_curve(
    executor: Executor,
    curve: FittedCurve,
    queries: View,
    derivative: int,
    extrapolation: Extrapolation,
    fills: Sequence[View | complex | None],
    output: View,
    /,
) -> None: ...
def differentiate_curve(executor: Executor, curve: FittedCurve, order: int, /) -> FittedCurve: ...
def integrate_curve(
    executor: Executor,
    curve: FittedCurve,
    a: float,
    b: float,
    extrapolation: Extrapolation,
    output: View,
    /,
) -> None: ...
def curve_roots(
    executor: Executor, curve: FittedCurve, level: float, extend: bool, jumps: bool, /
) -> list[list[float]]: ...
def interp_columns(
    executor: Executor,
    x: View,
    y: View,
    queries: View,
    method: CurveMethod,
    axis: int,
    fill_value: complex,
    output: View,
    /,
) -> None: ...
def fit_surface(
    executor: Executor, axes: Sequence[View], z: View, degrees: tuple[int, int], /
) -> FittedSurface: ...
def surface_from_bsplines(
    executor: Executor, knots: Sequence[View], c: View, degrees: tuple[int, int], /
) -> FittedSurface: ...
def evaluate_surface(
    executor: Executor,
    surface: FittedSurface,
    queries: Sequence[View],
    derivatives: tuple[int, int],
    on_grid: bool,
    output: View,
    /,
) -> None: ...
