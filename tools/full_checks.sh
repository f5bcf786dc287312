# The slow checks of ./run test --full. They follow the ordinary build in build/test.

suite=$root/build/test/tests/batten_tests

say "long sweeps, and arrays of more than 2^31 elements"
BATTEN_TEST_SWEEP=10 BATTEN_TEST_LARGE=1 "$suite" --gtest_brief=1
BATTEN_TEST_SWEEP=3 BATTEN_NO_POOL=1 \
  "$root/build/test/tests/host_launcher/batten_host_launcher_tests" --gtest_brief=1 --gtest_filter='*Random*/cuda'

BATTEN_TEST_SWEEP=20 PYTHONPATH=$root/build/test/python "$python" -m pytest -q "$root"/python/tests/test_*against_*.py

# Compiles each file that stdin names, with the library's warnings as errors, and builds nothing.
check_syntax() {
  xargs -0 -P "$jobs" -I{} "$@" -std=c++20 -I"$root/include" -isystem /usr/include/eigen3 \
    -Wall -Wextra -Wpedantic -Wshadow -Werror -fsyntax-only
}

need clang
for compiler in "${CXX:-c++}" clang++; do
  say "each header compiles alone with $compiler"
  find "$root/include" -name '*.hpp' -print0 | check_syntax "$compiler" -include {} -x c++ /dev/null
done
say "the library's sources compile with clang++"
find "$root/src" -name '*.cpp' -print0 |
  check_syntax clang++ -I"$root" -DBATTEN_HAS_CUDA=1 -DBATTEN_HAS_EIGEN {}

say "ThreadSanitizer"
build tsan batten_tests -DBATTEN_CUDA=OFF -DBATTEN_HOST_LAUNCHER=OFF -DBATTEN_FFTW=OFF -DCMAKE_BUILD_TYPE=None \
  -DCMAKE_CXX_FLAGS='-O1 -g1 -fsanitize=thread'
# It cannot follow a child of fork() that starts threads, nor start under some kernels' address randomisation.
BATTEN_TEST_SWEEP=0.3 TSAN_OPTIONS=allocator_may_return_null=1 setarch -R \
  "$root/build/tsan/tests/batten_tests" --gtest_brief=1 --gtest_filter='-*SurvivesFork:*/cuda'

say "a shared library for the default architectures, or without CUDA if there is no nvcc"
env -u CUDAARCHS "$root/tests/package/check" fresh -DBUILD_SHARED_LIBS=ON -DBATTEN_WERROR=ON
say "aarch64, under qemu"
# shellcheck source=tools/aarch64_checks.sh
source "$root/tools/aarch64_checks.sh"
say "the documentation site"
build_site test
say "the NUFFT with FFTW"
need fftw
build tsan batten_tests -DBATTEN_FFTW=ON
setarch -R "$root/build/tsan/tests/batten_tests" --gtest_brief=1 --gtest_filter='*NufftApi*/cpu:*Types1And2*/cpu'
say "the .tar.gz and the .deb"
need pkg-config
"$root/tests/package/check_packages" "$root/build/test"
say "add_subdirectory"
CUDAARCHS=${CUDAARCHS:-80-virtual} "$root/tests/package/check" add_subdirectory
say "FetchContent, without CUDA"
"$root/tests/package/check" fetch_content -DBATTEN_CUDA=OFF

say "pip install ., without CUDA"
BATTEN_CUDA=OFF "$root/tests/package/check_pip" "$python" folder
say "pip install from git, without CUDA"
BATTEN_CUDA=OFF "$root/tests/package/check_pip" "$python" git
if command -v nvcc >/dev/null; then
  say "the wheel for sm_75 to sm_120, with warnings as errors, and with NVIDIA's packages"
  CMAKE_ARGS=-DBATTEN_WERROR=ON env -u CUDAARCHS "$root/tests/package/check_pip" "$python" wheel
fi

if [[ -n $(gpu_architecture) ]] && command -v compute-sanitizer >/dev/null; then
  for card in least sm_75; do
    say "the GPU, within the limits of the card \"$card\""
    BATTEN_TEST_CARD=$card "$suite" --gtest_brief=1 --gtest_filter='*/cuda:Device*'
  done
  for tool in memcheck racecheck initcheck synccheck; do
    say "compute-sanitizer's $tool"
    # These tests make cudaMalloc fail on purpose.
    left_out='*OverflowOrDoNotFit*:*TooLargeForMemory*'
    # racecheck loses track of kernels that several threads launch, and is too slow to fail every allocation in turn.
    [[ $tool != racecheck ]] || left_out+=':*ConcurrentCalls*:*ThreadsShareTheTables*:*FailedAllocation*'
    # synccheck faults a kernel of cuBLAS, so it and racecheck take only batten's own.
    only=()
    [[ $tool == memcheck || $tool == initcheck ]] || only=(--kernel-name kns=batten)
    BATTEN_TEST_SWEEP=0.1 BATTEN_NO_POOL=1 compute-sanitizer --tool "$tool" "${only[@]}" --error-exitcode 1 \
      "$suite" --gtest_brief=1 --gtest_filter="*/cuda:Device*:-$left_out"
  done
  say "compute-sanitizer's memcheck on graphs, which need the pool"
  # Two tests start a new process, which the sanitizer follows only through fork.
  compute-sanitizer --tool memcheck --error-exitcode 1 \
    "$suite" --gtest_brief=1 --gtest_filter='DeviceGraph*' --gtest_death_test_use_fork
else
  say "skipping other cards' limits and compute-sanitizer, which need a GPU"
fi
say "all the full checks passed"
