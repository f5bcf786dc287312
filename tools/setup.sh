# Finds and installs what ./run needs.

say() { echo "batten: $*" >&2; }

if ! command -v nvcc >/dev/null && [[ -x /usr/local/cuda/bin/nvcc ]]; then
  PATH=$PATH:/usr/local/cuda/bin
fi

# Prints the first GPU's architecture as CMake names it, or nothing.
gpu_architecture() {
  { nvidia-smi --query-gpu=compute_cap --format=csv,noheader 2>/dev/null || true; } |
    sed -nE '1s/^([0-9]+)\.([0-9]+)$/\1\2-real/p'
}

has_header() { echo "#include <$1>" | "${CXX:-c++}" -std=c++20 -x c++ -E - >/dev/null 2>&1; }

# Prints the Debian package for a need that is not met.
package_if_missing() {
  case $1 in
    compiler) command -v "${CXX:-c++}" >/dev/null || echo g++ ;;
    cmake) command -v cmake >/dev/null || echo cmake ;;
    ninja) command -v ninja >/dev/null || echo ninja-build ;;
    eigen) has_header eigen3/Eigen/Core || echo libeigen3-dev ;;
    libpng) has_header png.h || echo libpng-dev ;;
    googletest) has_header gtest/gtest.h || echo libgtest-dev ;;
    benchmark) has_header benchmark/benchmark.h || echo libbenchmark-dev ;;
    clang-format | clang-tidy) command -v "$1-22" >/dev/null || echo "$1-22" ;;
    python-linters) python3 -c 'import ensurepip' 2>/dev/null || echo python3-venv ;;
  esac
}

need() {
  local packages=() as_root=()
  mapfile -t packages < <(for name in "$@"; do package_if_missing "$name"; done)
  ((${#packages[@]} > 0)) || return 0
  ((EUID == 0)) || as_root=(sudo)
  say "installing ${packages[*]} with apt-get"
  if ! { command -v apt-get >/dev/null && "${as_root[@]}" apt-get update -qq &&
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq "${packages[@]}" >/dev/null; }; then
    say "could not install ${packages[*]} (Debian's names); going on in case CMake finds them elsewhere"
  fi
}
