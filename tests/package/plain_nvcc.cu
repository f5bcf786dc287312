// What a user's kernel may call must compile with no flag but the standard, and with no warning.
#include <batten/device.cuh>

template <int Rank, int Order, class Real, class Stored = Real>
__device__ void sample(const batten::SplineView<Rank, Order, Real, Stored>& spline, double* out) {
  typename batten::SplineView<Rank, Order, Real, Stored>::Position position{out[0]};
  typename batten::SplineView<Rank, Order, Real, Stored>::Gradient gradient;
  out[0] += spline.value(position) + spline.value(position, gradient) + gradient[0];
}

__global__ void sample_kernel(batten::SplineView<1, 0, double, batten::Half> nearest,
                              batten::SplineView<2, 1, float, std::uint8_t> linear,
                              batten::SplineView<3, 3, float> cubic,
                              batten::SplineView<2, 5> quintic, double* out) {
  sample(nearest, out);
  sample(linear, out);
  sample(cubic, out);
  sample(quintic, out);
}

struct Halve {
  __device__ void operator()(const batten::Index* index, double* position) const {
    position[0] = static_cast<double>(index[0]) / 2;
  }
};

batten::Array<float> stretch(const batten::Array<float>& line) {
  return batten::device::geometric_transform(line.executor(), line, Halve{}, {2 * line.size()});
}
