#include "kernels/core/shared_library.hpp"

#include <dlfcn.h>
#include <unistd.h>

#include <filesystem>
#include <string>
#include <vector>

#include "tests/support/backend.hpp"

namespace batten::testing {
namespace {

namespace fs = std::filesystem;
using detail::gpu::SharedLibrary;

TEST(SharedLibrary, IsFoundInALaterFolder) {
  Dl_info maths{};
  ASSERT_NE(dladdr(SharedLibrary("libm.so.6").find<void>("cbrt"), &maths), 0);
  const fs::path folder =
      fs::path(::testing::TempDir()) / ("batten_library_" + std::to_string(getpid()));
  fs::create_directories(folder);
  fs::create_symlink(maths.dli_fname, folder / "libelsewhere.so");
  const SharedLibrary library("libelsewhere.so", std::vector<std::string>{"/nowhere", folder});
  fs::remove_all(folder);
  EXPECT_EQ(library.find<double(double)>("cbrt")(8), 2);
  EXPECT_TRUE(throws<BackendUnavailable>([&] { return library.find<void>("absent"); },
                                         "libelsewhere.so lacks absent"));
}

TEST(SharedLibrary, QuotesTheLoaderForEachPlace) {
  const auto load = [] {
    return SharedLibrary("libabsent.so", std::vector<std::string>{"/nowhere"});
  };
  EXPECT_TRUE(throws<BackendUnavailable>(load, "\n  libabsent.so: cannot open shared object file"));
  EXPECT_TRUE(throws<BackendUnavailable>(load, "\n  /nowhere/libabsent.so: cannot open"));
}

}  // namespace
}  // namespace batten::testing
