#include "tests/support/every_call.hpp"

#include <algorithm>
#include <array>
#include <memory>
#include <optional>
#include <span>
#include <string_view>

#include "tests/support/call_table.hpp"
#include "tests/support/random.hpp"

namespace batten::testing {
namespace {

using namespace call_table;

constexpr std::uint8_t kMark = 0xa5;

template <class T>
Array<T> random_array(const Executor& home, const Shape& shape, double low, double high) {
  Random random(element_count(shape));
  std::vector<T> values(element_count(shape));
  for (T& value : values) value = static_cast<T>(random.real(low, high));
  return upload(home, view(values, shape));
}

View<const double> columns(const Array<double>& rows, Index count) {
  return rows.view().slice(1, 0, count);
}

Shape field_shape(const Inputs& in) { return {in.queries.shape()[0], in.values.shape()[1]}; }

void add_copies(Table& table) {
  add(table, "upload", [](const Executor& on, const Inputs& in, Outputs& out) {
    out.keep(upload(on, in.volume.view().flip(1)));
  });
  add(table, "download", [](const Executor& on, const Inputs& in, Outputs& out) {
    out.keep(download(on, in.volume.view().flip(1)));
  });
  add(table, "copy", [](const Executor& on, const Inputs& in, Outputs& out) {
    copy(on, in.volume, out.make<std::int16_t>(in.volume.shape()).flip(2));
  });
  add(table, "copy in place", [](const Executor& on, const Inputs& in, Outputs& out) {
    Array<float> volume = upload(on, in.volume);
    copy(on, volume.view().flip(0), volume);
    out.keep(volume);
  });
}

void add_separable_calls(Table& table) {
  add(table, "spline_filter", [](const Executor& on, const Inputs& in, Outputs& out) {
    spline_filter(on, in.volume, out.make<float>(in.volume.shape()));
  });
  add(table, "spline_filter1d", [](const Executor& on, const Inputs& in, Outputs& out) {
    spline_filter1d(on, in.waves, 0, out.make<Complex>(in.waves.shape()), {.order = 5});
  });
  add(table, "zoom", [](const Executor& on, const Inputs& in, Outputs& out) {
    zoom(on, in.volume, 1.3, out.make<std::uint8_t>(zoom_shape(in.volume.shape(), 1.3)));
  });
  add(table, "zoom_to", [](const Executor& on, const Inputs& in, Outputs& out) {
    out.keep(zoom_to(on, in.volume, Shape{3, 9, 7}, {.order = 1}));
  });
  add(table, "shift", [](const Executor& on, const Inputs& in, Outputs& out) {
    shift(on, in.waves, 0.4, out.make<Complex>(in.waves.shape()), {.mode = Mode::nearest});
  });
  add(table, "zoom of 64-bit labels", [](const Executor& on, const Inputs& in, Outputs& out) {
    out.keep(zoom(on, zoom<std::int64_t>(on, in.volume, 1), 1.3, {.order = 0, .cval = 7}));
  });
  add(table, "resample", [](const Executor& on, const Inputs& in, Outputs& out) {
    resample(on, in.volume, {}, {.spacing = 0.7}, out.make<float>(in.volume.shape()));
  });
}

void add_gathers(Table& table) {
  add(table, "rotate", [](const Executor& on, const Inputs& in, Outputs& out) {
    rotate(on, in.volume, 20, out.make<float>(rotate_shape(in.volume.shape(), 20)));
  });
  add(table, "affine_transform", [](const Executor& on, const Inputs& in, Outputs& out) {
    affine_transform(on, in.waves, {{{1, 0.2}, {-0.1, 1}}}, out.make<Complex>(in.waves.shape()));
  });
  add(table, "map_coordinates", [](const Executor& on, const Inputs& in, Outputs& out) {
    map_coordinates(on, in.volume, in.positions, out.make<float>(in.volume.shape()), {.order = 2});
  });
  add(table, "map_coordinates at {x, y, z}",
      [](const Executor& on, const Inputs& in, Outputs& out) {
        const auto along = [&](Index axis) { return in.positions.view().select(0, axis); };
        map_coordinates(on, in.volume, {along(0), along(1), along(2)},
                        out.make<float>(in.volume.shape()), {.order = 1});
      });
  add(table, "geometric_transform", [](const Executor& on, const Inputs& in, Outputs& out) {
    const auto halve = [](std::span<const Index> index, std::span<double> position) {
      std::ranges::transform(index, position.begin(),
                             [](Index i) { return static_cast<double>(i) / 2; });
    };
    geometric_transform(on, in.waves, halve, out.make<Complex>(in.waves.shape()));
  });
  add(table, "warp", [](const Executor& on, const Inputs& in, Outputs& out) {
    warp(on, in.volume, in.positions, {.spacing = 2.0}, {}, out.make<float>(in.volume.shape()));
  });
}

/// The volume's slices are the items, and their maps come from arrays in the inputs' memory.
void add_batches(Table& table) {
  const auto matrices = [](const Inputs& in) {
    return in.positions.view().select(0, 0).slice(1, 0, 3).slice(2, 0, 3);
  };
  add(table, "batched affine_transform", [=](const Executor& on, const Inputs& in, Outputs& out) {
    affine_transform(on, in.volume, {matrices(in).slice(1, 0, 2)},
                     out.make<float>(in.volume.shape()), {.order = 1, .batched = true});
  });
  add(table, "batched projective_transform",
      [=](const Executor& on, const Inputs& in, Outputs& out) {
        projective_transform(on, in.volume, {matrices(in)}, out.make<BFloat16>(in.volume.shape()),
                             {.keys = -0.5, .batched = true});
      });
  add(table, "batched shift", [=](const Executor& on, const Inputs& in, Outputs& out) {
    shift(on, in.volume, matrices(in).select(1, 0).slice(1, 0, 2),
          out.make<float>(in.volume.shape()), {.batched = true});
  });
  add(table, "batched warp", [](const Executor& on, const Inputs& in, Outputs& out) {
    warp(on, in.volume, in.positions.view().slice(0, 0, 2).transpose({1, 0, 2, 3}), {}, {},
         out.make<float>(in.volume.shape()), {.batched = true});
  });
  add(table, "batched affine_transform of host matrices",
      [](const Executor& on, const Inputs& in, Outputs& out) {
        const std::vector<double> scales(2 * in.volume.shape()[0], 0.75);
        affine_transform(on, in.volume, {view(scales, {in.volume.shape()[0], 2})},
                         out.make<float>(in.volume.shape()), {.batched = true});
      });
  add(table, "affine_transform by arrays", [=](const Executor& on, const Inputs& in, Outputs& out) {
    affine_transform(
        on, in.volume,
        {.matrix = matrices(in).select(0, 0), .offsets = matrices(in).select(0, 1).select(0, 0)},
        out.make<float>(in.volume.shape()), {.mode = Mode::mirror});
  });
  add(table, "shift by an array", [=](const Executor& on, const Inputs& in, Outputs& out) {
    shift(on, in.volume, matrices(in).select(0, 0).select(0, 0),
          out.make<float>(in.volume.shape()));
  });
  add(table, "projective_transform", [](const Executor& on, const Inputs& in, Outputs& out) {
    projective_transform(on, in.image, {{{1, 0.2, -3}, {-0.1, 1, 2}, {0.01, 0, 1}}},
                         out.make<std::uint8_t>(in.image.shape()),
                         {.order = 1, .axes = {0, 1}, .channel_cvals = {1, 2, 3, 4}});
  });
}

void add_adjoints(Table& table) {
  add(table, "spline_filter_adjoint", [](const Executor& on, const Inputs& in, Outputs& out) {
    spline_filter_adjoint(on, in.volume, out.make<float>(in.volume.shape()));
  });
  add(table, "zoom_adjoint", [](const Executor& on, const Inputs& in, Outputs& out) {
    zoom_to_adjoint(on, in.waves, out.make<Complex>({200, 40}), {.order = 1});
  });
  add(table, "shift_adjoint", [](const Executor& on, const Inputs& in, Outputs& out) {
    shift_adjoint(on, in.volume, 0.4, out.make<float>(in.volume.shape()),
                  {.mode = Mode::nearest, .axes = {0}});
  });
  add(table, "rotate_adjoint", [](const Executor& on, const Inputs& in, Outputs& out) {
    rotate_adjoint(on, in.waves, 20, out.make<Complex>(in.waves.shape()),
                   {.order = 1, .reshape = false});
  });
  add(table, "map_coordinates_adjoint", [](const Executor& on, const Inputs& in, Outputs& out) {
    map_coordinates_adjoint(on, in.volume, in.positions, out.make<float>({4, 5, 6}),
                            {.order = 2, .allow_float32 = true});
  });
  add(table, "batched shift_adjoint", [](const Executor& on, const Inputs& in, Outputs& out) {
    shift_adjoint(on, in.volume, in.positions.view().select(0, 0).select(1, 0).slice(1, 0, 2),
                  out.make<float>(in.volume.shape()), {.order = 1, .batched = true});
  });
}

void add_position_gradients(Table& table) {
  add(table, "warp_gradient", [](const Executor& on, const Inputs& in, Outputs& out) {
    warp_gradient(on, in.volume, in.positions, {.spacing = 2.0}, {}, in.volume,
                  out.make<float>(in.positions.shape()));
  });
  add(table, "affine_transform_gradient", [](const Executor& on, const Inputs& in, Outputs& out) {
    const View<double> matrix = out.make<double>({2, 2});
    affine_transform_gradient(on, in.waves, {{{1, 0.2}, {-0.1, 1}}}, in.waves, matrix,
                              out.make<float>({2}), {.order = 1});
  });
}

void add_pipeline_calls(Table& table) {
  add(table, "gaussian_filter", [](const Executor& on, const Inputs& in, Outputs& out) {
    gaussian_filter(on, in.volume, 0.8, out.make<float>(in.volume.shape()));
  });
  add(table, "gaussian_filter_adjoint", [](const Executor& on, const Inputs& in, Outputs& out) {
    gaussian_filter_adjoint(on, in.waves, 1.5, out.make<Complex>(in.waves.shape()));
  });
  add(table, "rescale_to", [](const Executor& on, const Inputs& in, Outputs& out) {
    rescale_to(on, in.volume, out.make<float>({3, 4, 2}), {.order = 3});
  });
  add(table, "local_mean_to", [](const Executor& on, const Inputs& in, Outputs& out) {
    local_mean_to(on, in.image, out.make<float>({7, 9, 4}), {.unit_range = true});
  });
  add(table, "block_mean", [](const Executor& on, const Inputs& in, Outputs& out) {
    out.keep(block_mean(on, in.volume, {2}));
  });
  add(table, "resize_argmax", [](const Executor& on, const Inputs& in, Outputs& out) {
    resize_argmax(on, in.volume, out.make<std::uint8_t>({9, 7}));
  });
  add(table, "zoom of labels", [](const Executor& on, const Inputs& in, Outputs& out) {
    zoom_to(on, in.image, out.make<std::uint8_t>({9, 7, 5}),
            {.order = 1, .labels = Labels::nearest});
  });
  add(table, "zoom with local holes", [](const Executor& on, const Inputs& in, Outputs& out) {
    zoom_to(on, in.waves, out.make<Complex>({9, 7}), {.nan_policy = NanPolicy::local});
  });
}

void add_splines(Table& table) {
  const auto make = [](const Executor& on, const Inputs& in) { return Spline(on, in.volume); };
  add_object(table, "Spline::sample", make,
             [](const Spline<float>& spline, const Inputs& in, Outputs& out) {
               spline.sample(in.positions, out.make<float>(in.volume.shape()));
             });
  add_method(table, "Spline::gradient", make,
             [](const Spline<float>& spline, const Inputs& in, Outputs& out) {
               spline.gradient(in.positions, out.make<double>(in.positions.shape()));
             });
  add_method(table, "Spline::sample_with_gradient", make,
             [](const Spline<float>& spline, const Inputs& in, Outputs& out) {
               const View<float> values = out.make<float>(in.volume.shape());
               spline.sample_with_gradient(in.positions, values,
                                           out.make<float>(in.positions.shape()));
             });
}

void add_blocks(Table& table) {
  const auto plan = [](const Executor& on, const Inputs& in) {
    return std::pair(on, Resampling::shift(in.waves.shape(), 2.5, {.mode = Mode::grid_wrap}));
  };
  add_method(table, "Resampling::take and compute", plan,
             [](const auto& planned, const Inputs& in, Outputs& out) {
               const auto& [on, resampling] = planned;
               const Region region{{0, 1}, {9, 4}};
               resampling.compute(on, resampling.take(on, in.waves, region), region,
                                  out.make<Complex>(region.shape));
             });
  // The budget holds three blocks of order 1, so that host arrays reach a GPU on three threads.
  for (const int order : {1, 3}) {
    const auto stream = [order](const Executor& on, const Inputs& in, Outputs& out) {
      const Executor limited = on.with_streaming({in.waves.size() * 24});
      shift(limited, in.waves, 0.4, out.make<Complex>(in.waves.shape()), {.order = order});
    };
    add(table, "streamed shift of order " + std::to_string(order), stream,
        Operation::Kind::streamed);
  }
}

void add_meshes(Table& table, Index dimensions) {
  const std::string name = std::to_string(dimensions) + "-D Delaunay::";
  const auto make = [dimensions](const Executor& on, const Inputs& in) {
    return Delaunay(on, columns(in.points, dimensions));
  };
  add_object(table, name + "tables", make, [](const Delaunay& mesh, const Inputs&, Outputs& out) {
    out.keep(mesh.simplices());
    out.keep(mesh.neighbors());
    out.keep(mesh.convex_hull());
    out.keep(mesh.duplicates());
    out.keep(mesh.vertex_to_simplex());
    out.keep(mesh.transform());
    out.keep(mesh.min_bound());
    out.keep(mesh.max_bound());
    const auto [starts, neighbors] = mesh.vertex_neighbor_vertices();
    out.keep(starts);
    out.keep(neighbors);
  });
  add_method(table, name + "find_simplex", make,
             [](const Delaunay& mesh, const Inputs& in, Outputs& out) {
               mesh.find_simplex(columns(in.queries, mesh.dimensions()),
                                 out.make<std::int32_t>({in.queries.shape()[0]}));
             });
  add_method(table, name + "closest_simplex", make,
             [](const Delaunay& mesh, const Inputs& in, Outputs& out) {
               const auto closest = mesh.closest_simplex(columns(in.queries, mesh.dimensions()));
               out.keep(closest.simplices);
               out.keep(closest.points);
               out.keep(closest.distances);
             });
  add_method(table, name + "linear_weights", make,
             [](const Delaunay& mesh, const Inputs& in, Outputs& out) {
               mesh.linear_weights(columns(in.queries, mesh.dimensions()), {.max_distance = 0.5})
                   .apply(in.values, out.make<float>(field_shape(in)));
             });
  add_method(table, name + "GriddataInterpolator", make,
             [](const Delaunay& mesh, const Inputs& in, Outputs& out) {
               const GriddataMethod method =
                   mesh.dimensions() == 2 ? GriddataMethod::cubic : GriddataMethod::linear;
               GriddataInterpolator(mesh, in.values, {.method = method, .extrapolate = true})(
                   columns(in.queries, mesh.dimensions()), out.make<float>(field_shape(in)));
             });
}

void add_griddata(Table& table, const std::string& method, Index dimensions) {
  const GriddataOptions options{.method = parse_griddata_method(method),
                                .rescale = dimensions == 2};
  const std::string name = std::to_string(dimensions) + "-D " + method;
  add(table, name + " griddata", [=](const Executor& on, const Inputs& in, Outputs& out) {
    // The last point repeats the first, which a cubic on a line refuses.
    const Index count = in.points.shape()[0] - 1;
    griddata(on, columns(in.points, dimensions).slice(0, 0, count),
             in.values.view().slice(0, 0, count), columns(in.queries, dimensions),
             out.make<float>(field_shape(in)), options);
  });
}

void add_scattered_objects(Table& table) {
  add(table, "griddata on a Raster", [](const Executor& on, const Inputs& in, Outputs& out) {
    const Raster raster(column(in.queries, 0).slice(0, 0, 7), column(in.queries, 1).slice(0, 0, 5));
    griddata(on, columns(in.points, 2), in.values, raster,
             out.make<float>({7, 5, in.values.shape()[1]}));
  });
  for (const std::string method : {"nearest", "linear", "cubic"}) {
    const auto make = [method](const Executor& on, const Inputs& in) {
      return GriddataInterpolator(on, columns(in.points, 2), in.values,
                                  {parse_griddata_method(method)});
    };
    const auto use = [](const GriddataInterpolator<float>& surface, const Inputs& in,
                        Outputs& out) {
      surface(columns(in.queries, 2), out.make<float>(field_shape(in)));
    };
    add_object(table, method + " GriddataInterpolator", make, use);
  }
  const auto locate = [](const Executor& on, const Inputs& in) {
    return GriddataWeights(on, in.points, in.queries, {GriddataMethod::nearest});
  };
  add_object(table, "GriddataWeights::apply", locate,
             [](const GriddataWeights& weights, const Inputs& in, Outputs& out) {
               weights.apply(in.values, out.make<float>(field_shape(in)));
             });
  add_method(table, "GriddataWeights::adjoint", locate,
             [](const GriddataWeights& weights, const Inputs& in, Outputs& out) {
               weights.adjoint(in.queries, out.make<float>(in.points.shape()));
             });
}

void add_neighbors(Table& table) {
  add_griddata(table, "natural", 2);
  add(table, "natural GriddataWeights", [](const Executor& on, const Inputs& in, Outputs& out) {
    out.keep(GriddataWeights(on, columns(in.points, 2), columns(in.queries, 2),
                             {GriddataMethod::natural})
                 .weights());
  });
  add(table, "4-D linear griddata", [](const Executor& on, const Inputs& in, Outputs& out) {
    const auto rows_of_four = [](const Array<double>& rows, Index count) {
      return View(rows.data(), {count, 4}, rows.space());
    };
    griddata(on, rows_of_four(in.points, 6), in.values.view().slice(0, 0, 6),
             rows_of_four(in.points, 5), out.make<float>({5, in.values.shape()[1]}));
  });
  const auto plant = [](const Executor& on, const Inputs& in) { return KDTree(on, in.points); };
  add_object(table, "KDTree::query", plant, [](const KDTree& tree, const Inputs& in, Outputs& out) {
    const Shape shape{in.queries.shape()[0], 9};
    tree.query(in.queries, out.make<float>(shape), out.make<std::int32_t>(shape));
  });
  add_method(table, "KDTree's radii", plant,
             [](const KDTree& tree, const Inputs& in, Outputs& out) {
               out.keep(tree.query_radius(in.queries, 0.3).indices);
               out.keep(tree.count_within(in.queries, 0.3, {.p = 1}));
               out.keep(tree.query_pairs(0.2));
             });
  for (const bool is_local : {false, true}) {
    const auto fit = [is_local](const Executor& on, const Inputs& in) {
      return RbfInterpolator(on, in.points.view().slice(0, 0, 7), in.values.view().slice(0, 0, 7),
                             {.neighbors = is_local ? std::optional<Index>(6) : std::nullopt});
    };
    add_object(table, is_local ? "local RbfInterpolator" : "RbfInterpolator::operator()", fit,
               [](const RbfInterpolator<float>& rbf, const Inputs& in, Outputs& out) {
                 rbf(in.queries.view().slice(0, 0, 3), out.make<float>({3, in.values.shape()[1]}));
               });
  }
}

/// From -0.2 to 1.2, which holds the queries.
std::vector<double> even_axis(Index count) {
  std::vector<double> axis(count);
  for (Index i = 0; i < count; ++i) {
    axis[i] = 1.4 * static_cast<double>(i) / static_cast<double>(count - 1) - 0.2;
  }
  return axis;
}

void add_regular_grid(Table& table, const std::string& method) {
  const auto fit = [method](const Executor& on, const Inputs& in) {
    const Shape& shape = in.volume.shape();
    return RegularGridInterpolator(on, {even_axis(shape[0]), even_axis(shape[1])}, in.volume,
                                   {parse_regular_grid_method(method)});
  };
  add_object(table, method + " RegularGridInterpolator", fit,
             [](const RegularGridInterpolator<float>& grid, const Inputs& in, Outputs& out) {
               grid(columns(in.queries, 2),
                    out.make<float>({in.queries.shape()[0], in.volume.shape()[2]}));
             });
  add_method(table, method + " RegularGridInterpolator::on_grid", fit,
             [](const RegularGridInterpolator<float>& grid, const Inputs& in, Outputs& out) {
               const std::vector at{0.1, 0.9};
               grid.on_grid({at, at}, out.make<float>({2, 2, in.volume.shape()[2]}));
             });
  add(table, method + " interpn", [method](const Executor& on, const Inputs& in, Outputs& out) {
    const Shape& shape = in.volume.shape();
    interpn(on, {even_axis(shape[0]), even_axis(shape[1])}, in.volume.view().flip(1),
            columns(in.queries, 2), out.make<float>({in.queries.shape()[0], shape[2]}),
            {.method = parse_regular_grid_method(method), .bounds_error = false});
  });
}

void add_curves(Table& table) {
  using enum CurveMethod;
  for (const auto& [name, method] :
       {std::pair("cubic", cubic), std::pair("akima", akima), std::pair("bspline", bspline)}) {
    const auto fit = [method](const Executor& on, const Inputs& in) {
      return Curve(on, even_axis(in.values.shape()[0]), in.values, {method});
    };
    add_object(table, std::string(name) + " Curve::operator()", fit,
               [](const Curve<double>& curve, const Inputs& in, Outputs& out) {
                 const auto at = in.queries.view().select(1, 0);
                 curve.antiderivative()(at, out.make<float>({at.size(), 2}));
               });
    add_method(table, std::string(name) + " Curve::integrate", fit,
               [](const Curve<double>& curve, const Inputs& /*in*/, Outputs& out) {
                 out.keep(curve.integrate(0.1, 0.7));
               });
  }
  add(table, "interp_columns", [](const Executor& on, const Inputs& in, Outputs& out) {
    const auto at = in.queries.view().select(1, 0);
    interp_columns(on, even_axis(in.values.shape()[0]), in.values.view().select(1, 0), at,
                   out.make<float>(at.shape()), {cubic});
  });
  const auto fit = [](const Executor& on, const Inputs& in) {
    const Shape& shape = in.volume.shape();
    return Surface(on, {even_axis(shape[0]), even_axis(shape[1])}, in.volume.view().select(2, 0));
  };
  add_object(table, "Surface::on_grid", fit,
             [](const Surface& surface, const Inputs& in, Outputs& out) {
               const auto at = in.queries.view().select(1, 0);
               surface.on_grid({at, at.slice(0, 0, 3)}, out.make<float>({at.size(), 3}));
             });
  add_method(table, "Surface::operator()", fit,
             [](const Surface& surface, const Inputs& in, Outputs& out) {
               const auto at = in.queries.view().select(1, 0);
               surface({at, at}, out.make<float>(at.shape()));
             });
}

void add_grid_adjoint(Table& table) {
  add(table, "interpn_adjoint", [](const Executor& on, const Inputs& in, Outputs& out) {
    interpn_adjoint(on, {even_axis(4), even_axis(5)}, in.queries, columns(in.queries, 2),
                    out.make<float>({4, 5, 3}), {.bounds_error = false});
  });
}

void add_images(Table& table) {
  add(table, "Pillow's resize", [](const Executor& on, const Inputs& in, Outputs& out) {
    resize(on, in.image, {4, 5}, out.make<std::uint8_t>({4, 5, 4}),
           {.filter = ResizeFilter::lanczos, .alpha = true});
  });
  add(table, "resize with reducing_gap", [](const Executor& on, const Inputs& in, Outputs& out) {
    resize(on, in.image, {4, 5}, out.make<std::uint8_t>({4, 5, 4}), {.reducing_gap = 1.5});
  });
  add(table, "OpenCV's resize", [](const Executor& on, const Inputs& in, Outputs& out) {
    out.keep(resize(on, in.image, ShorterEdge{30}, {ResizeLike::opencv, ResizeFilter::cubic}));
  });
  add(table, "resize of many planes", [](const Executor& on, const Inputs& in, Outputs& out) {
    out.keep(resize(on, in.volume, {5, 4}, {.channels_first = true}));
  });
  add(table, "preprocess", [](const Executor& on, const Inputs& in, Outputs& out) {
    const std::vector list{in.image.view(), in.image.view().transpose({1, 0, 2})};
    preprocess(on, list, ShorterEdge{9}, out.make<float>({2, 4, 8, 10}),
               {.crop = ImageSize{8, 10}});
  });
}

/// The operations that do not wait, by their names or a part of them.
bool is_asynchronous(std::string_view name) {
  constexpr std::array kWhole{"affine_transform by arrays",
                              "upload",
                              "copy",
                              "copy in place",
                              "shift",
                              "resample",
                              "rotate",
                              "affine_transform",
                              "map_coordinates",
                              "map_coordinates at {x, y, z}",
                              "warp",
                              "preprocess",
                              "GriddataWeights::apply"};
  constexpr std::array kParts{
      "spline_filter", "zoom",     "Spline::",   "Resampling::", "interpn",  "resize",
      "Plan::type",    "batched",  "projective", "shift by",     "_adjoint", "::adjoint",
      "_gradient",     "gaussian", "rescale",    "_mean",        "Sense::",  "::spread"};
  for (const char* const type : {"Curve::", "Surface::", "RbfInterpolator::"}) {
    if (name.find(type) != std::string_view::npos) return !name.ends_with("constructed");
  }
  return std::ranges::count(kWhole, name) > 0 || std::ranges::any_of(kParts, [&](const char* part) {
           return name.find(part) != std::string_view::npos;
         });
}

Table list_operations() {
  Table table;
  add_copies(table);
  add_separable_calls(table);
  add_gathers(table);
  add_batches(table);
  add_adjoints(table);
  add_position_gradients(table);
  add_pipeline_calls(table);
  add_splines(table);
  add_blocks(table);
  for (const Index dimensions : {2, 3}) add_meshes(table, dimensions);
  for (const Index dimensions : {1, 2, 3}) {
    add_griddata(table, "nearest", dimensions);
    add_griddata(table, "linear", dimensions);
    if (dimensions < 3) add_griddata(table, "cubic", dimensions);
  }
  add_scattered_objects(table);
  add_neighbors(table);
  add_curves(table);
  for (const char* method : {"nearest", "linear", "cubic", "quintic", "pchip"}) {
    add_regular_grid(table, method);
  }
  add_grid_adjoint(table);
  add_images(table);
  add_nufft_calls(table);
  for (Operation& operation : table) operation.waits = !is_asynchronous(operation.name);
  return table;
}

}  // namespace

Inputs::Inputs(const Executor& home, Index size)
    : volume(random_array<float>(home, {6 * size, 6 * size, 3 * size}, 0, 255)),
      waves(random_array<Complex>(home, {320, 5 * size}, -1, 1)),
      positions(random_array<float>(home, {3, 6 * size, 6 * size, 3 * size}, -0.5, 3)),
      image(random_array<std::uint8_t>(home, {20 * size, 24 * size, 4}, 0, 255)),
      points(random_array<double>(home, {8 * size * size, 3}, 0, 1)),
      values(random_array<float>(home, {8 * size * size, 2}, -1, 1)),
      queries(random_array<double>(home, {11 * size * size * size, 3}, -0.1, 1.1)),
      strengths(random_array<Complex>(home, {8 * size * size}, -1, 1)) {
  copy(home, points.view().select(0, 0), points.view().select(0, points.shape()[0] - 1));
  home.synchronize();
}

Array<std::uint8_t>& Outputs::add_marked(Arrays& arrays, Index bytes) const {
  return arrays.emplace_back(upload(home_, Bytes(bytes, kMark)));
}

void Outputs::add_returned(const View<const std::uint8_t>& array) {
  copy(executor_, array, add_marked(returned_, array.size()));
}

Outputs::Bytes Outputs::bytes_of(const Arrays& arrays) const {
  Bytes bytes;
  for (const Array<std::uint8_t>& array : arrays) {
    const Array<std::uint8_t> host = download(executor_, array);
    bytes.insert(bytes.end(), host.data(), host.data() + host.size());
  }
  return bytes;
}

Outputs::Bytes Outputs::bytes() const {
  Bytes bytes = bytes_of(made_);
  const Bytes returned = bytes_of(returned_);
  bytes.insert(bytes.end(), returned.begin(), returned.end());
  return bytes;
}

bool Outputs::are_untouched() const {
  return std::ranges::all_of(bytes_of(made_), [](std::uint8_t byte) { return byte == kMark; });
}

const std::vector<Operation>& every_operation() {
  static const Table table = list_operations();
  return table;
}

Outputs::Bytes result_of(const Call& call, const Executor& executor, const Executor& home) {
  Outputs outputs(executor, home);
  call(outputs);
  return outputs.bytes();
}

std::vector<Outputs::Bytes> every_result(const Executor& executor, const Inputs& inputs) {
  std::vector<Outputs::Bytes> results;
  for (const Operation& operation : every_operation()) {
    results.push_back(result_of(operation.prepare(executor, inputs), executor, executor));
  }
  return results;
}

}  // namespace batten::testing
