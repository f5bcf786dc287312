"""Measures how far batten is from each reference on a CPU, as the figures of docs/promises.md.

The inputs are random, and the same on every run. It needs the libraries that it compares with,
which `./run test --kernels` installs.
"""

import itertools

import cv2
import finufft
import mrinufft
import numpy as np
import PIL.Image
import scipy.interpolate
import scipy.ndimage
import scipy.spatial
import SimpleITK
import skimage.transform
import torch
from batchgenerators.augmentations.utils import resize_segmentation

import batten

MODES = ("constant", "grid-constant", "nearest", "mirror", "reflect", "wrap", "grid-wrap")
RANDOM = np.random.default_rng(0)


def differing(pairs):
    masks = [got != want for got, want in pairs]
    return f"{sum(map(np.count_nonzero, masks)):,} of {sum(map(np.size, masks)):,} differ"


def distance(pairs, values):
    """The largest distance, as a share of the largest of the values."""
    largest = max(np.nanmax(abs(got - want)) for got, want in pairs)
    return f"{largest / abs(values).max():.1e}"


def warps(volume, orders, **options):
    calls = [("zoom", (0.97, 1.38, 1.15)), ("shift", (1.3, -2.5, 0.7)), ("rotate", 30)]
    for (name, argument), order, mode in itertools.product(calls, orders, MODES):
        got = getattr(batten.ndimage, name)(volume, argument, order=order, mode=mode, **options)
        yield got, getattr(scipy.ndimage, name)(volume, argument, order=order, mode=mode)


def ndimage():
    volume = RANDOM.random((30, 32, 34))
    scan, single = (volume * 256).astype(np.uint8), volume.astype(np.float32)
    yield "ndimage, uint8, orders 0 and 1", differing(warps(scan, range(2)))
    yield "ndimage, uint8, orders 2 to 5", differing(warps(scan, range(2, 6)))
    yield "ndimage, float64", distance(warps(volume, range(6)), volume)
    yield "ndimage, allow_float32", distance(warps(single, range(6), allow_float32=True), single)


def adjoints():
    random, shape = np.random.default_rng(1), (6, 7, 8)
    units = np.eye(np.prod(shape)).reshape(-1, *shape)
    calls = [("zoom", (0.97, 1.38, 1.15)), ("shift", (1.3, -2.5, 0.7)), ("rotate", 30)]
    worst = {False: 0, True: 0}
    for (name, argument), order, mode in itertools.product(calls, range(6), MODES):
        options = {"order": order, "mode": mode}
        columns = np.stack(
            [getattr(scipy.ndimage, name)(unit, argument, **options) for unit in units]
        )
        values = random.random(columns.shape[1:], np.float32)
        want = np.tensordot(columns, values, values.ndim).reshape(shape)
        for fast in worst:
            got = getattr(batten.adjoint, name)(
                values, shape, argument, output=float, allow_float32=fast, **options
            )
            worst[fast] = max(worst[fast], abs(got - want).max() / max(1, abs(want).max()))
    yield "Adjoints", f"{worst[False]:.1e}"
    yield "Adjoints, allow_float32", f"{worst[True]:.1e}"


def pipelines():
    random = np.random.default_rng(2)
    volume, shape = random.random((30, 32, 34)), (11, 16, 51)
    pairs = [
        [
            module.gaussian_filter(volume, 1.3, mode=mode)
            for module in (batten.ndimage, scipy.ndimage)
        ]
        for mode in MODES
    ]
    yield "gaussian_filter", distance(pairs, volume)
    modes = ("reflect", "symmetric", "edge", "wrap", "constant")
    pairs = [
        [
            module.resize(volume, shape, order, mode)
            for module in (batten.transform, skimage.transform)
        ]
        for order, mode in itertools.product(range(6), modes)
    ]
    yield "transform.resize", distance(pairs, volume)
    labels = random.integers(0, 5, volume.shape)
    centred = {"order": 1, "mode": "nearest", "grid_mode": True}
    pairs = [
        (
            batten.ndimage.zoom_to(labels, shape, labels=rule, **centred),
            resize_segmentation(labels, shape, 1, seg_tiebreak=rule),
        )
        for rule in ("nearest", "lowest")
    ]
    yield "labels", differing(pairs)
    grids = batten.ndimage.Placement(), batten.ndimage.Placement(0.77, -1.01)
    scan, target = (
        SimpleITK.GetImageFromArray(volume),
        SimpleITK.Image([48] * 3, SimpleITK.sitkUInt8),
    )
    target.SetSpacing([0.77] * 3)
    target.SetOrigin([-1.01] * 3)
    pairs = [
        (
            batten.ndimage.resample(volume, *grids, (48,) * 3, order=order, like="itk"),
            SimpleITK.GetArrayFromImage(
                SimpleITK.Resample(scan, target, interpolator=interpolator)
            ),
        )
        for order, interpolator in [(1, SimpleITK.sitkLinear), (3, SimpleITK.sitkBSpline)]
    ]
    yield "like=itk", distance(pairs, volume)


def scattered():
    points, queries = RANDOM.random((2, 10_000, 2)) - 0.5
    values = RANDOM.random(len(points))
    ours, theirs = (
        {frozenset(simplex) for simplex in library.spatial.Delaunay(points).simplices}
        for library in (batten, scipy)
    )
    yield "Delaunay", f"{len(ours - theirs)} of {len(ours):,} triangles are not SciPy's"
    for method, oracle in {
        "nearest": scipy.interpolate.NearestNDInterpolator(points, values),
        "linear": scipy.interpolate.LinearNDInterpolator(points, values),
        "cubic": scipy.interpolate.CloughTocher2DInterpolator(points, values, tol=1e-13),
    }.items():
        got = batten.interpolate.griddata(points, values, queries, method)
        yield f"griddata, {method}", distance([(got, oracle(queries))], values)


def neighbors():
    random = np.random.default_rng(3)
    (points, queries), values = random.random((2, 10_000, 2)), random.random(10_000)

    def both(call):
        return [call(library) for library in (batten, scipy)]

    pairs = [
        both(lambda m, p=p: m.spatial.KDTree(points).query(queries, 8, p=p)[0])
        for p in (1, 2, 3, np.inf)
    ]
    yield (
        "KDTree",
        f"{max((abs(got - want) / np.spacing(want)).max() for got, want in pairs):.0f} ulp",
    )
    pair = both(lambda m: m.interpolate.RBFInterpolator(points, values, 30)(queries))
    yield "RBF, 30 neighbours", distance([pair], values)
    plane = batten.interpolate.griddata(points, points.sum(1), queries, "natural")
    yield "natural, a plane", distance([(plane, queries.sum(1))], points.sum(1))
    sites, places = random.random((2, 2000, 4))
    pair = both(lambda m: m.interpolate.griddata(sites, values[:2000], places))
    yield "linear in 4-D", distance([pair], values)


def curves():
    random = np.random.default_rng(4)
    x, y = np.cumsum(0.5 + random.random(1000)), random.random(1000)
    at = random.uniform(x[0], x[-1], 10_000)
    fits = [(name, ()) for name in ("CubicSpline", "PchipInterpolator", "Akima1DInterpolator")]
    fits += [("make_interp_spline", (k,)) for k in range(6)]
    pairs = [
        [getattr(m.interpolate, name)(x, y, *more)(at) for m in (batten, scipy)]
        for name, more in fits
    ]
    yield "Curves", distance(pairs, y)


def regular_grid():
    axes = [np.cumsum(0.5 + RANDOM.random(20)) for _ in range(2)]
    values, queries = RANDOM.random((20, 20)), RANDOM.uniform(2, 10, (1000, 2))
    methods = {"nearest": "", "linear": "", "pchip": "", "cubic": "_legacy", "quintic": "_legacy"}
    pairs = [
        (
            batten.interpolate.interpn(axes, values, queries, method),
            scipy.interpolate.RegularGridInterpolator(axes, values, method + suffix)(queries),
        )
        for method, suffix in methods.items()
    ]
    yield "Uneven grids", distance(pairs, values)


def images():
    photo = RANDOM.integers(0, 256, (375, 500, 3), np.uint8)
    like = "pillow13" if int(PIL.__version__.split(".")[0]) >= 13 else "pillow"
    cv2.ipp.setUseIPP(False)
    pairs = []
    for size in [(224, 224), (768, 512)]:
        for name in ("nearest", "box", "bilinear", "hamming", "bicubic", "lanczos"):
            want = PIL.Image.fromarray(photo).resize(size[::-1], PIL.Image.Resampling[name.upper()])
            pairs.append((batten.image.resize(photo, size, filter=name, like=like), np.array(want)))
        for name in (
            "nearest",
            "nearest_exact",
            "linear",
            "linear_exact",
            "cubic",
            "area",
            "lanczos4",
        ):
            want = cv2.resize(
                photo, size[::-1], interpolation=getattr(cv2, f"INTER_{name.upper()}")
            )
            pairs.append((batten.image.resize(photo, size, filter=name, like="opencv"), want))
    yield "resize", differing(pairs)

    planes = torch.from_numpy(photo).permute(2, 0, 1)[None]
    pairs = [
        (
            batten.image.resize(
                planes, size, filter=name, like="torch", channels_first=True
            ).numpy(),
            torch.nn.functional.interpolate(planes, size, mode=name, antialias=True).numpy(),
        )
        for size, name in itertools.product([(224, 224), (768, 512)], ["bilinear", "bicubic"])
    ]
    yield "resize like PyTorch", differing(pairs)

    mean, std = np.float32([0.485, 0.456, 0.406]), np.float32([0.229, 0.224, 0.225])
    small = PIL.Image.fromarray(photo).resize((341, 256), PIL.Image.Resampling.BILINEAR)
    want = (np.float32(small)[16:240, 58:282] / np.float32(255) - mean) / std
    got = batten.image.preprocess(photo, 256, crop=224, mean=mean, std=std, like=like)
    yield "preprocess", differing([(got, want.transpose(2, 0, 1))])


def nufft():
    x, y = RANDOM.uniform(-np.pi, np.pi, (2, 4096))
    along_x, along_y = (np.exp(1j * np.outer(np.arange(-32, 32), axis)) for axis in (x, y))
    strengths = RANDOM.normal(size=(4096, 2)) @ [1, 1j]
    modes = RANDOM.normal(size=(64, 64, 2)) @ [1, 1j]
    want = (along_x * strengths) @ along_y.T
    norm = np.linalg.norm
    for dtype, eps in [("complex64", 1e-6), ("complex128", 1e-12)]:
        plan = batten.nufft.Plan(1, (64, 64), eps=eps, dtype=dtype)
        plan.setpts(x, y)
        got = plan.execute(strengths.astype(dtype))
        back = plan.execute_adjoint(modes.astype(dtype))
        gap = abs(np.vdot(modes, got) - np.vdot(back, strengths))
        yield f"NUFFT, {dtype}, eps {eps:g}", f"{norm(got - want) / norm(want):.1e}"
        yield f"NUFFT's adjoint, {dtype}", f"{gap / (norm(modes) * norm(strengths)):.1e}"


def mri():
    points = RANDOM.uniform(-np.pi, np.pi, (2, 4096)).astype(np.float32).astype(float)
    weights = RANDOM.random(4096)
    along_x, along_y = (np.exp(-1j * np.outer(np.arange(-32, 32), axis)) for axis in points)
    image, *maps = RANDOM.normal(size=(5, 64, 64, 2)) @ [1, 1j]
    samples = ((maps * image) @ along_y * along_x).sum(1)
    seen = (along_x.conj() * (weights * samples)[:, None]) @ along_y.conj().T
    normal = (np.conj(maps) * seen).sum(0)

    def error(got, want):
        return f"{np.linalg.norm(got - want) / np.linalg.norm(want):.1e}"

    for dtype, eps in [("complex64", 1e-6), ("complex128", 1e-12)]:
        options = {"maps": np.array(maps, dtype), "weights": weights, "eps": eps}
        sense = batten.nufft.Sense(points, (64, 64), **options)
        toeplitz = batten.nufft.Sense(points, (64, 64), toeplitz=True, **options)
        yield f"Sense.forward, {dtype}", error(sense.forward(image), samples)
        yield f"Sense.adjoint, {dtype}", error(sense.adjoint(samples), normal)
        yield f"Sense.normal, {dtype}", error(sense.normal(image), normal)
        yield f"With toeplitz, {dtype}", error(toeplitz.normal(image), normal)
        arguments = *points, samples[0], (64, 64)
        options = {"eps": eps, "spreadinterponly": 1, "upsampfac": 2}
        got = batten.nufft.nufft2d1(*points, samples[0].astype(dtype), (64, 64), **options)
        yield f"Spreading alone, {dtype}", error(got, finufft.nufft2d1(*arguments, **options))
    want = mrinufft.get_operator("finufft").pipe(points.T, (64, 64)).real
    for dtype in ("float32", "float64"):
        got = batten.nufft.density(points.astype(dtype), (64, 64))
        yield f"density, {dtype}", f"{abs(got / want - 1).max():.1e}"


if __name__ == "__main__":
    subjects = (
        ndimage(),
        adjoints(),
        pipelines(),
        scattered(),
        neighbors(),
        curves(),
        regular_grid(),
        images(),
        nufft(),
        mri(),
    )
    for name, figure in itertools.chain(*subjects):
        print(f"{name:36}{figure}")
