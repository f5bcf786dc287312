// One call of each operation, on a GPU if there is one. It exits with 1 if a result is wrong.
#include <array>
#include <cmath>
#include <complex>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <iostream>
#include <numbers>
#include <span>
#include <vector>

#include <batten/batten.hpp>

namespace {

/// Prints a result, and says whether it is the expected one.
template <class T>
bool show(const char* name, const batten::Array<T>& result, const std::vector<double>& expected) {
  const batten::Array<T> host = batten::download(result);  // This waits for the GPU.
  bool right = host.size() == std::ssize(expected);
  std::cout << name << ' ' << host.shape() << ':';
  for (std::size_t i = 0; const T& element : host) {
    const auto value = static_cast<double>(element);
    std::cout << ' ' << value;
    right = right && std::abs(value - expected[i++]) < 1e-9;
  }
  std::cout << (right ? "\n" : "  WRONG\n");
  return right;
}

bool show_lines(const batten::Executor& executor) {
  // A std::vector is a host array. A CUDA executor copies it in.
  const std::vector<std::uint8_t> bump{0, 255, 255, 0};
  const std::vector<double> step{0, 4};
  const batten::SplineFilterOptions reflect{.mode = batten::Mode::reflect};
  bool right = show("zoom", batten::zoom(executor, bump, 1.75), {0, 96, 255, 255, 255, 96, 0});
  right &=
      show("zoom_to", batten::zoom_to<float>(executor, step, {5}, {.order = 1}), {0, 1, 2, 3, 4});
  right &= show("shift", batten::shift(executor, bump, 1, {.mode = batten::Mode::grid_wrap}),
                {0, 0, 255, 255});
  right &= show("spline_filter", batten::spline_filter(executor, step, reflect), {-1, 5});
  right &= show("spline_filter1d", batten::spline_filter1d(executor, step, 0, reflect), {-1, 5});
  return right;
}

bool show_images(const batten::Executor& executor) {
  const std::vector<float> pixels{1, 2, 3, 4, 5, 6};
  const batten::Array<float> image = batten::upload(executor, batten::view(pixels, {2, 3}));
  bool right = show("rotate", batten::rotate(executor, image, 90), {3, 6, 2, 5, 1, 4});

  const batten::AffineMap transpose{.matrix = {{0, 1}, {1, 0}}, .output_shape = {3, 2}};
  right &= show("affine_transform", batten::affine_transform(executor, image, transpose),
                {1, 4, 2, 5, 3, 6});

  const auto diagonal = [](std::span<const batten::Index> index, std::span<double> position) {
    position[0] = position[1] = static_cast<double>(index[0]);
  };
  right &= show("geometric_transform", batten::geometric_transform(executor, image, diagonal, {2}),
                {1, 5});

  // Two points: the rows of both, and then the columns of both.
  const std::vector<double> rows_and_columns{0.5, 1, 0.5, 2};
  const auto points = batten::view(rows_and_columns, {2, 2});
  right &= show("map_coordinates", batten::map_coordinates(executor, image, points, {.order = 1}),
                {3, 6});

  const batten::Spline spline(executor, image, {.order = 3, .mode = batten::Mode::mirror});
  right &= show("Spline", spline.sample(points), {2.8125, 6});
  return right;
}

bool show_batches(const batten::Executor& executor) {
  const std::vector<double> samples{0, 10, 20, 40, 1, 2, 3, 4};
  const auto lines = batten::view(samples, {2, 4});
  // A scale and an offset for each line. The call reads them where they lie.
  const std::vector<float> entries{0.5, 0, -1, 3};
  const batten::Array<float> maps = batten::upload(executor, batten::view(entries, {2, 1, 2}));
  bool right = show(
      "batched", batten::affine_transform(executor, lines, {maps}, {.order = 1, .batched = true}),
      {0, 5, 10, 15, 4, 3, 2, 1});
  right &=
      show("channel_cvals",
           batten::shift(executor, lines, 1, {.order = 0, .axes = {1}, .channel_cvals = {-1, -2}}),
           {-1, 0, 10, 20, -2, 1, 2, 3});

  const auto line = lines.select(0, 0);
  const batten::ProjectiveMap perspective{.matrix = {{3, 0}, {1, 1}}, .output_shape = {3}};
  right &=
      show("projective_transform",
           batten::projective_transform(executor, line, perspective, {.order = 1}), {0, 15, 20});

  const std::vector<double> middle{1.5};
  const batten::Spline catmull_rom(executor, line, {.keys = -0.5});
  const auto [value, slope] = catmull_rom.sample_with_gradient(batten::view(middle, {1, 1}));
  right &= show("Keys' cubic", value, {14.375});
  right &= show("its gradient", slope, {8.75});
  right &= show("bfloat16", batten::zoom<batten::BFloat16>(executor, line, 0.5), {0, 40});
  return right;
}

bool show_scattered(const batten::Executor& executor) {
  const std::vector<std::array<double, 2>> points{{0, 0}, {2, 0}, {0, 2}};
  const std::vector<double> heights{1, 3, 5};
  const std::vector<std::array<double, 2>> queries{{0.5, 0.5}, {2, 2}};
  bool right =
      show("griddata", batten::griddata(executor, points, heights, queries, {.fill_value = -1}),
           {2.5, -1});

  const std::vector<double> steps{0, 1};
  right &= show("at {x, y}", batten::griddata(executor, points, heights, {steps, steps}), {1, 4});
  right &= show("Raster", batten::griddata(executor, points, heights, batten::Raster(steps, steps)),
                {1, 3, 2, 4});

  right &= show(
      "natural",
      batten::griddata(executor, points, heights, queries, {batten::GriddataMethod::natural, -1}),
      {2.5, -1});
  right &= show("KDTree", batten::KDTree(executor, points).query(queries, 2).indices, {0, 1, 1, 2});
  right &=
      show("RbfInterpolator",
           batten::RbfInterpolator(executor, points, heights, {.neighbors = 3})(queries), {2.5, 7});

  const batten::Delaunay mesh(executor, points);
  right &= show("find_simplex", mesh.find_simplex(queries), {0, -1});
  right &=
      show("vertex_neighbor_vertices", mesh.vertex_neighbor_vertices().indices, {1, 2, 0, 2, 0, 1});
  right &= show("closest_simplex", mesh.closest_simplex(queries).points, {0.5, 0.5, 1, 1});

  const batten::GriddataWeights weights = mesh.linear_weights(queries, {.extrapolate = true});
  right &= show("GriddataWeights", weights.apply(heights), {2.5, 4});

  const batten::GriddataInterpolator nearest(executor, points, heights,
                                             {.method = batten::GriddataMethod::nearest});
  right &= show("GriddataInterpolator", nearest(queries), {1, 3});
  return right;
}

/// Prints a NUFFT's result, and says whether it is the expected one.
bool show_wave(const char* name, const batten::Array<std::complex<double>>& result,
               std::complex<double> last) {
  const auto host = batten::download(result);
  const std::complex<double> value = *(host.end() - 1);
  const bool right = std::abs(value - last) < 1e-5;
  std::cout << name << ' ' << host.shape() << ": ... " << value << (right ? "\n" : "  WRONG\n");
  return right;
}

bool show_waves(const batten::Executor& executor) {
  const std::vector<double> x{0.5};
  const std::vector<std::complex<double>> strengths{1};
  const std::complex<double> turn = std::polar(1.0, 0.5);
  bool right = show_wave("nufft1", batten::nufft1(executor, {x}, strengths, {3}), turn);
  right &= show_wave("nufft3", batten::nufft3(executor, {x}, strengths, {std::vector{1.0}}), turn);

  batten::NufftPlan<double> plan(executor, {3, 3}, {.eps = 1e-9});
  plan.set_points(x, x);
  right &= show_wave("NufftPlan", plan.type2(plan.type1(strengths)), 9);

  batten::GriddingPlan<double> gridding(executor, {16});
  gridding.set_points(std::vector{7 * std::numbers::pi / 8});  // The last cell.
  right &= show_wave("GriddingPlan", gridding.spread(strengths), 1);

  const std::vector<std::complex<double>> maps{1, 2};
  const auto weights = batten::density(executor, {x}, {1});
  batten::Sense<double> sense(
      executor, {x}, {1},
      {.maps = batten::view(maps, {2, 1}), .weights = weights, .eps = 1e-9, .toeplitz = true});
  right &= show_wave("Sense", sense.normal(std::vector{std::complex(0.1)}), 1);
  return right;
}

bool show_volumes(const batten::Executor& executor) {
  const std::vector<double> line{0, 10, 20, 40};
  const batten::SampleOptions linear{.order = 1};
  const std::vector<double> points{0.5, 2.5};
  const auto column = batten::view(points, {2, 1});
  const auto row = batten::view(points, {1, 2});
  bool right =
      show("interpn", batten::interpn(executor, {std::vector{0.0, 1.0, 2.0, 4.0}}, line, column),
           {5, 25});
  right &= show("gradient", batten::Spline(executor, line, linear).gradient(row), {10, 20});
  right &=
      show("resample", batten::resample(executor, line, {.spacing = 2}, {.origin = 1}, {2}, linear),
           {5, 10});
  right &= show("warp", batten::warp(executor, line, row, {.spacing = 2}, {}, linear), {2.5, 17.5});

  const auto plan = batten::Resampling::shift({4}, 0.5, linear);
  const batten::Region region{.origin = {2}, .shape = {2}};
  batten::Array<double> part(executor, region.shape);
  plan.compute(executor, plan.take(executor, line, region), region, part);
  right &= show("Resampling", part, {15, 30});

  const batten::Executor limited = executor.with_streaming({.memory_budget = 1 << 20});
  right &= show("a streamed shift", batten::shift(limited, line, 0.5, linear), {0, 5, 15, 30});
  return right;
}

bool show_curves(const batten::Executor& executor) {
  const std::vector<double> x{0, 1, 2, 4};
  const std::vector<double> cubes{0, 1, 8, 64};
  const std::vector<double> at{3};
  const batten::Curve curve(executor, x, cubes);
  bool right = show("Curve", curve(at), {27});
  right &= show("its derivative", curve.derivative()(at), {27});
  right &= show("its integral", curve.integrate(0, 2), {4});
  right &= show("interp_columns", batten::interp_columns(executor, x, cubes, at), {36});

  const std::vector<double> ends{0, 4};
  const auto heights = batten::view(cubes, {2, 2});
  const batten::Surface surface(executor, {ends, ends}, heights, {.degrees = {1, 1}});
  right &= show("Surface", surface.on_grid({at, ends}), {6, 48.25});
  const batten::RegularGridInterpolator grid(executor, {ends, ends}, heights);
  right &= show("on_grid", grid.on_grid({at, ends}), {6, 48.25});
  return right;
}

bool show_pipelines(const batten::Executor& executor) {
  const std::vector<double> line{0, 10, 20, 40};
  bool right =
      show("gaussian_filter", batten::gaussian_filter(executor, line, 1e9, {.radius = {1}}),
           {10.0 / 3, 10, 70.0 / 3, 100.0 / 3});
  right &= show("rescale_to", batten::rescale_to(executor, line, {2}, {.anti_aliasing = false}),
                {5, 30});
  right &= show("local_mean_to", batten::local_mean_to(executor, line, {3}), {2.5, 15, 35});
  right &= show("block_mean", batten::block_mean(executor, line, {3}, {.cval = 10}), {10, 20});

  const std::vector<std::uint8_t> labels{1, 9};
  right &=
      show("labels",
           batten::zoom_to(executor, labels, {4}, {.order = 1, .labels = batten::Labels::lowest}),
           {1, 1, 9, 9});
  const std::vector<float> logits{4, 0, 1, 2};
  right &= show("resize_argmax", batten::resize_argmax(executor, batten::view(logits, {2, 2}), {4}),
                {0, 0, 1, 1});

  const auto scan = batten::Placement::from_affine({{-2, 6}, {0, 1}});
  const auto [placement, shape] = batten::upright_grid(scan, {4}, 2.0);
  const batten::SampleOptions itk{.order = 1, .like = batten::SampleLike::itk};
  right &= show("resample like ITK", batten::resample(executor, line, scan, placement, shape, itk),
                {40, 20, 10, 0});
  return right;
}

bool show_derivatives(const batten::Executor& executor) {
  const batten::SampleOptions linear{.order = 1};
  const std::vector<double> line{0, 10, 30};
  const std::vector<double> values{4, 8};
  const std::vector<double> points{0.25, 1.5};
  const auto row = batten::view(points, {1, 2});
  bool right = show("map_coordinates_adjoint",
                    batten::map_coordinates_adjoint(executor, values, row, {3}, linear), {3, 5, 4});
  right &=
      show("zoom_adjoint", batten::zoom_adjoint(executor, line, 1.5, {2}, {.order = 1}), {5, 35});
  right &= show("map_coordinates_gradient",
                batten::map_coordinates_gradient(executor, line, row, values, linear), {40, 160});
  const batten::AffineMap half{.matrix = {0.5}, .offset = 0.75};
  right &=
      show("affine_transform_gradient",
           batten::affine_transform_gradient(executor, line, half, values, linear).offsets, {200});

  const std::vector<double> axis{0, 1, 2};
  right &= show("interpn_adjoint",
                batten::interpn_adjoint(executor, {axis}, values, batten::view(points, {2, 1})),
                {3, 5, 4});
  right &= show("GriddataWeights::adjoint",
                batten::GriddataWeights(executor, axis, points).adjoint(values), {3, 5, 4});

  batten::NufftPlan<double> plan(executor, {3}, {.eps = 1e-12});
  plan.set_points(std::vector{0.0});
  const std::vector<std::complex<double>> modes{0, 0, {0, 1}};
  right &= show("point_gradient", plan.point_gradient(std::vector{std::complex(1.0)}, modes), {1});
  return right;
}

bool show_pictures(const batten::Executor& executor) {
  const std::vector<std::uint8_t> pixels{0, 0, 240, 0, 0, 0};
  const auto image = batten::view(pixels, {1, 6});
  bool right = show("resize", batten::resize(executor, image, {1, 2}), {60, 30});
  const batten::ResizeOptions area{.like = batten::ResizeLike::opencv,
                                   .filter = batten::ResizeFilter::area};
  right &= show("resize like OpenCV", batten::resize(executor, image, {1, 2}, area), {80, 0});
  right &= show(
      "resize of planes",
      batten::resize(executor, batten::view(pixels, {2, 1, 3}), {1, 1}, {.channels_first = true}),
      {69, 0});
  const std::vector list{image, image.slice(1, 0, 2)};
  right &= show("preprocess",
                batten::preprocess(executor, list, {1, 2}, {.scale = 1, .mean = 20, .std = 10}),
                {4, 1, -2, -2});
  return right;
}

}  // namespace

int main() {
  try {
    const batten::Executor executor = batten::best_executor();
    std::cout << "batten " << BATTEN_VERSION_MAJOR << '.' << BATTEN_VERSION_MINOR << '.'
              << BATTEN_VERSION_PATCH << ", running on " << executor.name() << '\n';
    bool right = true;
    for (const auto show_subject :
         {show_lines, show_images, show_batches, show_scattered, show_pictures, show_volumes,
          show_curves, show_pipelines, show_waves, show_derivatives})
      right &= show_subject(executor);
    return right ? 0 : 1;
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
