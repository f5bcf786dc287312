// Names are function/shape/type/order. The type "fast32" is float32 with allow_float32.
#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>
#include <optional>
#include <span>
#include <sstream>
#include <string>

#include "harness.hpp"

namespace batten::bench {
namespace {

using benchmark::State;

/// One input, and the options that every function has.
template <class T>
struct Case {
  Shape shape;
  int order;
  bool allow_float32 = false;

  [[nodiscard]] std::string name(const std::string& function) const {
    std::ostringstream text;
    text << function;
    for (int axis = 0; axis < shape.size(); ++axis) text << (axis == 0 ? '/' : 'x') << shape[axis];
    text << '/' << (allow_float32 ? "fast32" : detail::name_of(detail::element_type_of<T>()))
         << "/o" << order;
    return text.str();
  }

  template <class Options = SampleOptions>
  [[nodiscard]] Options options() const {
    return {.order = order, .allow_float32 = allow_float32};
  }
};

/// Adds a benchmark of call(input, output), for an output of the input's type.
template <class T, class Call>
void add_call(const Case<T>& c, const std::string& function, const Shape& output_shape, Call call) {
  add(c.name(function), [=](State& state) {
    const Array<T> in = noise<T>(c.shape);
    Array<T> out(executor(), output_shape);
    measure(state, bytes_of(in, out), [&] { call(in, out); });
  });
}

template <class T>
void add_filter(const Case<T>& c) {
  add_call(c, "spline_filter", c.shape, [=](auto& in, auto& out) {
    spline_filter(executor(), in, out, c.template options<SplineFilterOptions>());
  });
}

template <class T>
void add_zoom(const Case<T>& c, const std::string& label, const PerAxis<double>& factors) {
  add_call(c, "zoom_" + label, zoom_shape(c.shape, factors), [=](auto& in, auto& out) {
    zoom(executor(), in, factors, out, c.template options<ZoomOptions>());
  });
}

template <class T>
void add_shift(const Case<T>& c) {
  add_call(c, "shift", c.shape,
           [=](auto& in, auto& out) { shift(executor(), in, 2.3, out, c.options()); });
}

template <class T>
void add_rotate(const Case<T>& c) {
  auto options = c.template options<RotateOptions>();
  options.reshape = false;
  add_call(c, "rotate", c.shape,
           [=](auto& in, auto& out) { rotate(executor(), in, 30, out, options); });
}

/// A turn of 31 degrees about an oblique axis through the centre of a cube.
template <class T>
void add_affine(const Case<T>& c) {
  AffineMap map{{{0.9024, -0.3515, 0.2493}, {0.4101, 0.8780, -0.2467}, {-0.1322, 0.3248, 0.9366}}};
  const double centre = static_cast<double>(c.shape[0]) / 2;
  map.offset = {centre * (1 - 0.8002), centre * (1 - 1.0414), centre * (1 - 1.1292)};
  add_call(c, "affine_transform", c.shape,
           [=](auto& in, auto& out) { affine_transform(executor(), in, map, out, c.options()); });
}

/// For a cube of side n: each point moved by a wave of 6 voxels, or anywhere at all.
Array<float> warp_of_cube(Index n, bool smooth) {
  const auto last = static_cast<double>(n - 1);
  if (!smooth) return tabulate<float>({3, n, n, n}, [=](Index i) { return last * uniform(i); });
  // Coordinate r depends on the indices along axes r and r + 1 alone.
  const Array<float> waves = tabulate<float>({n, n}, [=](Index i) {
    const auto [own, next] = std::div(i, n);
    return std::clamp(static_cast<double>(own) + 6 * std::sin(static_cast<double>(next) / 20), 0.0,
                      last);
  });
  Array<float> warp(executor(), {3, n, n, n});
  for (int r = 0; r < 3; ++r) {
    Strides strides{0, 0, 0};
    strides[r] = n;
    strides[(r + 1) % 3] = 1;
    copy(executor(), View(waves.data(), {n, n, n}, strides, waves.space()),
         warp.view().select(0, r));
  }
  return warp;
}

template <class T>
void add_map(const Case<T>& c, bool smooth, bool prepared) {
  add(c.name(std::string(prepared ? "Spline" : "map_coordinates") +
             (smooth ? "_smooth" : "_random")),
      [=](State& state) {
        const Array<T> in = noise<T>(c.shape);
        const Array<float> at = warp_of_cube(c.shape[0], smooth);
        Array<T> out(executor(), c.shape);
        const Spline spline(executor(), in, c.options());
        measure(state, bytes_of(in, at, out), [&] {
          prepared ? spline.sample(at, out) : map_coordinates(executor(), in, at, out, c.options());
        });
      });
}

/// A smooth field, read as displacements and as coordinates with their gradients.
void add_fields(const Case<float>& c) {
  add(c.name("warp"), [=](State& state) {
    const Array<float> in = noise<float>(c.shape);
    const Index n = c.shape[0];
    const Array<float> field = tabulate<float>(
        {3, n, n, n}, [=](Index i) { return 6 * std::sin(static_cast<double>(i % n) / 20); });
    Array<float> out(executor(), c.shape);
    measure(state, bytes_of(in, field, out),
            [&] { warp(executor(), in, field, {}, {}, out, c.options()); });
  });
  add(c.name("sample_with_gradient"), [=](State& state) {
    const Array<float> in = noise<float>(c.shape);
    const Array<float> at = warp_of_cube(c.shape[0], true);
    Array<float> values(executor(), c.shape);
    Array<float> gradient(executor(), at.shape());
    const Spline spline(executor(), in, c.options());
    measure(state, bytes_of(in, at, values, gradient),
            [&] { spline.sample_with_gradient(at, values, gradient); });
  });
}

/// The adjoints, and the gradients in the positions, of calls on a cube.
void add_derivatives(const Case<float>& c) {
  for (const bool smooth : {true, false}) {
    add(c.name(smooth ? "map_coordinates_adjoint_smooth" : "map_coordinates_adjoint_random"),
        [=](State& state) {
          const Array<float> values = noise<float>(c.shape);
          const Array<float> at = warp_of_cube(c.shape[0], smooth);
          Array<float> out(executor(), c.shape);
          measure(state, bytes_of(values, at, out),
                  [&] { map_coordinates_adjoint(executor(), values, at, out, c.options()); });
        });
  }
  add(c.name("map_coordinates_gradient"), [=](State& state) {
    const Array<float> in = noise<float>(c.shape);
    const Array<float> upstream = noise<float>(c.shape);
    const Array<float> at = warp_of_cube(c.shape[0], true);
    Array<float> out(executor(), at.shape());
    measure(state, bytes_of(in, at, upstream, out),
            [&] { map_coordinates_gradient(executor(), in, at, upstream, out, c.options()); });
  });
  add_call(c, "zoom_adjoint_x1.5", zoom_shape(c.shape, 1 / 1.5), [=](auto& values, auto& out) {
    zoom_to_adjoint(executor(), values, out, c.options<ZoomOptions>());
  });
  add_call(c, "shift_gradient", {3}, [=](auto& in, auto& out) {
    shift_gradient(executor(), in, {0.3, 1.2, -2.5}, in, out, c.options());
  });
}

/// Images of the shape (items, channels, rows, columns), each turned by its own angle.
template <class T>
void add_batch(const Case<T>& c, const std::string& function, std::optional<double> keys = {}) {
  SampleOptions options = c.options();
  options.axes = {2, 3};
  options.keys = keys;
  options.batched = true;
  add(c.name("batched_" + function + (keys ? "_keys" : "")), [=](State& state) {
    const Array<T> in = noise<T>(c.shape);
    const Array<double> matrices = tabulate<double>({c.shape[0], 3, 3}, [](Index i) {
      const double angle = uniform(i / 9) - 0.5;
      const double sine = std::sin(angle);
      return std::array{std::cos(angle), -sine, 100 * sine, sine, std::cos(angle),
                        -100 * sine,     0.0,   0.0,        1.0}
          .at(i % 9);
    });
    Array<T> out(executor(), c.shape);
    const bool is_affine = function == "affine";
    measure(state, bytes_of(in, out), [&] {
      is_affine ? affine_transform(executor(), in, {matrices}, out, options)
                : projective_transform(executor(), in, {matrices}, out, options);
    });
  });
}

void add_mapping(const Case<float>& c) {
  const auto shear = [](std::span<const Index> index, std::span<double> position) {
    position[0] = static_cast<double>(index[0]);
    position[1] = 0.9 * static_cast<double>(index[1]) + 0.1 * position[0];
  };
  add_call(c, "geometric_transform", c.shape, [=](auto& in, auto& out) {
    geometric_transform(executor(), in, shear, out, c.options());
  });
}

void add_filters() {
  for (const Shape& shape : {Shape{512, 512}, Shape{4096, 4096}, Shape{256, 256, 256},
                             Shape{48, 48, 48, 48}, Shape{512, 512, 512}, Shape{1 << 22}}) {
    for (const int order : {3, 5}) {
      add_filter(Case<double>{shape, order});
      add_filter(Case<float>{shape, order});
      add_filter(Case<float>{shape, order, true});
    }
  }
}

void add_zooms(int order) {
  add_zoom(Case<std::uint8_t>{{208, 208, 224}, order}, "scan",
           {0.97212501, 1.37501857, 1.15326139});
  add_zoom(Case<std::uint8_t>{{208, 208, 224, 21}, order}, "scan",
           {0.97212501, 1.37501857, 1.15326139, 1});
  add_zoom(Case<std::uint16_t>{{208, 208, 224}, order}, "scan",
           {0.97212501, 1.37501857, 1.15326139});
  add_shift(Case<std::uint8_t>{{256, 256, 256}, order});
  add_zoom(Case<std::uint8_t>{{2160, 3840, 3}, order}, "x1.5", {1.5, 1.5, 1});
  for (const bool fast : {false, true}) {
    add_zoom(Case<float>{{4096, 4096}, order, fast}, "x2", 2);
    add_zoom(Case<float>{{256, 256, 256}, order, fast}, "x2", 2);
    add_zoom(Case<float>{{512, 512, 512}, order, fast}, "x0.5", 0.5);
    add_shift(Case<float>{{256, 256, 256}, order, fast});
  }
}

void add_warps(int order, bool fast) {
  const Case<float> cube{{256, 256, 256}, order, fast};
  add_map(cube, true, false);
  add_map(cube, false, false);
  if (order == 3) add_map(cube, true, true);
  if (order == 5) return;
  add_fields(cube);
  add_derivatives(cube);
  add_affine(cube);
  add_rotate(cube);
  add_rotate(Case<float>{{4096, 4096}, order, fast});
}

template <class T>
void add_linear_warps() {
  const Case<T> cube{{256, 256, 256}, 1};
  add_map(cube, true, false);
  add_affine(cube);
  add_rotate(Case<T>{{4096, 4096}, 1});
}

}  // namespace

void add_ndimage() {
  add_filters();
  for (const int order : {1, 3}) add_zooms(order);
  for (const int order : {1, 3, 5}) {
    for (const bool fast : {false, true}) add_warps(order, fast);
  }
  add_linear_warps<std::uint8_t>();
  add_linear_warps<BFloat16>();
  add_linear_warps<double>();
  add_rotate(Case<std::uint8_t>{{2160, 3840, 3}, 1});
  const Shape images{256, 3, 224, 224};
  add_batch(Case<std::uint8_t>{images, 1}, "affine");
  add_batch(Case<float>{images, 1, true}, "affine");
  add_batch(Case<float>{images, 3, true}, "affine", -0.75);
  add_batch(Case<float>{images, 1, true}, "projective");
  add_mapping(Case<float>{{2048, 2048}, 3});
}

}  // namespace batten::bench
