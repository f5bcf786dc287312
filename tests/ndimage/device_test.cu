// What only code compiled by nvcc can try: device functors, Thrust, mdspan, streams and graphs.
#include <thrust/complex.h>
#include <thrust/device_vector.h>
#include <cuda/std/mdspan>

#include <span>
#include <vector>

#include <batten/device.cuh>

#include "tests/support/backend.hpp"
#include "tests/support/random.hpp"

namespace batten::testing {
namespace {

using Doubles = std::vector<double>;

struct Shear {
  __host__ __device__ void operator()(const Index* index, double* position) const {
    position[0] = 0.5 * static_cast<double>(index[0]) + 0.25 * static_cast<double>(index[1]);
    position[1] = 0.125 * static_cast<double>(index[1]);
  }
};

class Device : public ::testing::Test {
 protected:
  void SetUp() override {
    if (!cuda_available()) GTEST_SKIP() << "there is no CUDA device";
    ASSERT_EQ(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), cudaSuccess);
  }

  void TearDown() override {
    if (stream != nullptr) EXPECT_EQ(cudaStreamDestroy(stream), cudaSuccess);
  }

  cudaStream_t stream = nullptr;
  const Doubles values = noise({300, 200});
  const View<const double> image = view(values, {300, 200});
};

using CubicView = SplineView<2, 3>;

/// Writes each point's value and its two derivatives as three rows.
__global__ void probe_kernel(CubicView spline, const double* points, int count, double* results) {
  const auto i = static_cast<int>(threadIdx.x);
  CubicView::Gradient gradient;
  results[i] = spline.value({points[i], points[count + i]}, gradient);
  results[count + i] = gradient[0];
  results[2 * count + i] = gradient[1];
}

TEST_F(Device, AKernelCanSampleASpline) {
  const Executor executor = cuda(stream);
  const Spline spline(executor, image, {.mode = Mode::reflect});
  const auto points = upload(executor, view(Doubles{1.5, -7.25, 299.4, 100.1, 3, 250.75}, {2, 3}));
  Array<double> results(executor, {3, 3});
  probe_kernel<<<1, 3, 0, stream>>>(spline.view<2, 3>(), points.data(), 3, results.data());
  Doubles want = values_of(spline.sample(points));
  for (const double slope : values_of(spline.gradient(points))) want.push_back(slope);
  EXPECT_TRUE(near(values_of(results), want, 255e-12));
}

TEST(DeviceMapping, IsRefusedByACpuExecutor) {
  const Doubles four(4);
  BATTEN_EXPECT_REFUSED(device::geometric_transform(cpu(), view(four, {2, 2}), Shear{}, {2, 2}),
                        "runs on the device");
}

TEST(Mdspan, BecomesAViewInEitherLayout) {
  Doubles six{0, 1, 2, 3, 4, 5};
  using Extents = ::cuda::std::dextents<int, 2>;
  EXPECT_EQ(view(::cuda::std::mdspan<double, Extents>(six.data(), 2, 3))(1, 0), 3);
  EXPECT_EQ(
      view(::cuda::std::mdspan<double, Extents, ::cuda::std::layout_left>(six.data(), 2, 3))(1, 0),
      1);
}

TEST_F(Device, ADeviceMappingEqualsTheSameMappingOnTheHost) {
  const Executor gpu = cuda(stream);
  const auto on_host = [](std::span<const Index> index, std::span<double> position) {
    Shear{}(index.data(), position.data());
  };
  const Shape points{900, 700};  // More than one block of coordinates.
  EXPECT_TRUE(values_of(device::geometric_transform(gpu, image, Shear{}, points)) ==
              values_of(batten::geometric_transform(gpu, image, on_host, points)));
}

TEST_F(Device, AThrustVectorIsUsedInPlace) {
  const thrust::device_vector<float> in(std::vector<float>{0, 2, 4});
  thrust::device_vector<float> out(5);
  EXPECT_EQ(view(in).space(), MemorySpace::device);
  zoom(cuda(), in, 5.0 / 3, out, {.order = 1});
  EXPECT_EQ(out[3], 3.0F);
}

TEST_F(Device, AThrustVectorMayHoldThrustsComplexNumbers) {
  const thrust::device_vector<thrust::complex<float>> in(2, {1, 2});
  static_assert(std::is_same_v<decltype(view(in)), View<const std::complex<float>>>);
  EXPECT_EQ(values_of(download(cuda(), in)), std::vector<std::complex<float>>(2, {1, 2}));
}

/// Capture fails if a call waits, or touches another stream.
TEST_F(Device, WorkIsOrderedOnTheStreamAndCanBeCaptured) {
  if (std::getenv("BATTEN_NO_POOL") != nullptr) GTEST_SKIP() << "cudaMalloc cannot be captured";
  const Executor gpu = cuda(stream);
  const Array<double> in = upload(gpu, image);
  const Doubles want = values_of(rotate(gpu, zoom(gpu, in, 1.5), 10, {.reshape = false}));
  Array<double> out(gpu, {450, 300});

  cudaGraph_t graph = nullptr;
  cudaGraphExec_t replay = nullptr;
  ASSERT_EQ(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal), cudaSuccess);
  rotate(gpu, zoom(gpu, in, 1.5), 10, out, {.reshape = false});
  ASSERT_EQ(cudaStreamEndCapture(stream, &graph), cudaSuccess);
  ASSERT_EQ(cudaGraphInstantiate(&replay, graph, 0), cudaSuccess);
  ASSERT_EQ(cudaGraphLaunch(replay, stream), cudaSuccess);
  EXPECT_TRUE(values_of(out) == want);
  EXPECT_EQ(cudaGraphExecDestroy(replay), cudaSuccess);
  EXPECT_EQ(cudaGraphDestroy(graph), cudaSuccess);
}

TEST_F(Device, TrimGivesThePoolBack) {
  if (std::getenv("BATTEN_NO_POOL") != nullptr) GTEST_SKIP() << "there is no pool";
  const auto free_bytes = [] {
    std::size_t free = 0;
    std::size_t total = 0;
    EXPECT_EQ(cudaMemGetInfo(&free, &total), cudaSuccess);
    return free;
  };
  const Executor gpu = cuda(stream);
  const auto trim_frees_it = [&] {
    static_cast<void>(Array<float>(gpu, {1 << 26}));
    gpu.synchronize();
    const std::size_t while_kept = free_bytes();
    gpu.trim();
    return free_bytes() >= while_kept + (std::size_t{1} << 27U);
  };
  // Other processes on the card move its free memory too, so one reading proves nothing.
  int freed = 0;
  for (int i = 0; i < 9; ++i) freed += trim_frees_it() ? 1 : 0;
  EXPECT_GE(freed, 5);
}

}  // namespace
}  // namespace batten::testing
