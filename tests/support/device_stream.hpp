// Real streams and graphs, for the tests that need a GPU.
#pragma once

#include <cuda_runtime_api.h>
#include <gtest/gtest.h>

#include <chrono>
#include <cstdlib>
#include <functional>
#include <future>

#include <batten/batten.hpp>

namespace batten::testing {

#define BATTEN_EXPECT_CUDA(call) EXPECT_EQ(call, cudaSuccess)

class DeviceTest : public ::testing::Test {
 protected:
  void SetUp() override {
    if (!cuda_available()) GTEST_SKIP() << "there is no CUDA device";
    if (std::getenv("BATTEN_NO_POOL") != nullptr) GTEST_SKIP() << "without a pool, freeing waits";
  }
};

class OwnStream {
 public:
  explicit OwnStream(unsigned flags = cudaStreamNonBlocking) {
    BATTEN_EXPECT_CUDA(cudaStreamCreateWithFlags(&stream_, flags));
  }
  ~OwnStream() { cudaStreamDestroy(stream_); }
  OwnStream(const OwnStream&) = delete;
  OwnStream& operator=(const OwnStream&) = delete;

  [[nodiscard]] Stream get() const { return stream_; }

 private:
  Stream stream_ = nullptr;
};

/// Holds up a stream for as long as it lives. It gives way after a while, so that a call that waits
/// for the stream fails its test and does not hang.
class Gate {
 public:
  explicit Gate(Stream stream) : stream_(stream) {
    const auto hold = [](void* opened) {
      static_cast<std::future<void>*>(opened)->wait_for(std::chrono::seconds(3));
    };
    BATTEN_EXPECT_CUDA(cudaLaunchHostFunc(stream, hold, &opened_));
    BATTEN_EXPECT_CUDA(cudaEventCreateWithFlags(&passed_, cudaEventDisableTiming));
    BATTEN_EXPECT_CUDA(cudaEventRecord(passed_, stream));
  }

  ~Gate() {
    open_.set_value();
    cudaStreamSynchronize(stream_);
    cudaEventDestroy(passed_);
  }

  Gate(const Gate&) = delete;
  Gate& operator=(const Gate&) = delete;

  [[nodiscard]] bool is_shut() const { return cudaEventQuery(passed_) == cudaErrorNotReady; }

 private:
  Stream stream_;
  std::promise<void> open_;
  std::future<void> opened_ = open_.get_future();
  cudaEvent_t passed_ = nullptr;
};

/// What work() puts on a stream, captured in CUDA's strictest mode. work() must not throw.
class Graph {
 public:
  Graph(Stream stream, const std::function<void()>& work) : stream_(stream) {
    BATTEN_EXPECT_CUDA(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    EXPECT_NO_THROW(work());
    cudaGraph_t recorded = nullptr;
    BATTEN_EXPECT_CUDA(cudaStreamEndCapture(stream, &recorded));
    BATTEN_EXPECT_CUDA(cudaGraphInstantiateWithFlags(&graph_, recorded, 0));
    BATTEN_EXPECT_CUDA(cudaGraphDestroy(recorded));
  }

  ~Graph() { cudaGraphExecDestroy(graph_); }
  Graph(const Graph&) = delete;
  Graph& operator=(const Graph&) = delete;

  /// Waits.
  void replay() const {
    BATTEN_EXPECT_CUDA(cudaGraphLaunch(graph_, stream_));
    BATTEN_EXPECT_CUDA(cudaStreamSynchronize(stream_));
  }

 private:
  Stream stream_;
  cudaGraphExec_t graph_ = nullptr;
};

}  // namespace batten::testing
