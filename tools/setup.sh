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
    clang) command -v clang++ >/dev/null || echo clang ;;
    clang-22) command -v clang++-22 >/dev/null || echo clang-22 ;;
    aarch64) command -v aarch64-linux-gnu-g++ >/dev/null || echo g++-aarch64-linux-gnu ;;
    qemu) command -v qemu-aarch64 >/dev/null || echo qemu-user ;;
    googletest-source) [[ -d /usr/src/googletest ]] || echo googletest ;;
    doxygen) command -v doxygen >/dev/null || echo doxygen ;;
    cmake) command -v cmake >/dev/null || echo cmake ;;
    pkg-config) command -v pkg-config >/dev/null || echo pkgconf ;;
    ninja) command -v ninja >/dev/null || echo ninja-build ;;
    eigen) has_header eigen3/Eigen/Core || echo libeigen3-dev ;;
    fftw) has_header fftw3.h || echo libfftw3-dev ;;
    libpng) has_header png.h || echo libpng-dev ;;
    cli11) has_header CLI/CLI.hpp || echo libcli11-dev ;;
    googletest) has_header gmock/gmock.h || echo libgmock-dev ;;
    benchmark) has_header benchmark/benchmark.h || echo libbenchmark-dev ;;
    libfuzzer)
      echo '#include <fuzzer/FuzzedDataProvider.h>' | clang++-22 -x c++ -E - >/dev/null 2>&1 || echo libclang-rt-22-dev
      ;;
    clang-format | clang-tidy) command -v "$1-22" >/dev/null || echo "$1-22" ;;
    *) echo "$1" ;;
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

# Prints the best Python here: 3.12 or later, which SciPy 1.18 needs, or else 3.10 or later.
find_python() {
  local minor candidate
  local candidates=(python3 python3.{12..15} "${PYENV_ROOT:-$HOME/.pyenv}"/versions/3.*/bin/python python3.{11,10})
  [[ -z ${PYTHON:-} ]] || candidates=("$PYTHON")
  for minor in 12 10; do
    for candidate in "${candidates[@]}"; do
      if "$candidate" - 2>/dev/null <<END; then
import ensurepip, os, sys, sysconfig
assert sys.version_info >= (3, $minor) and os.path.exists(sysconfig.get_path("include") + "/Python.h")
END
        echo "$candidate"
        return
      fi
    done
  done
}

# Sets $python to an interpreter that has tools/requirements.txt. Its environment sees the packages
# of the Python that it was made from, so that the tests find CuPy, PyTorch and JAX if they are there.
need_python() {
  local environment=$root/build/python base
  python=$environment/bin/python
  cmp -s "$root/tools/requirements.txt" "$environment/requirements.txt" && return
  [[ -n $(find_python) ]] || need python3-venv python3-dev
  base=$(find_python)
  [[ -n $base ]] || { say "found no Python 3.10 or later with its headers; set PYTHON to one" && exit 1; }
  say "installing tools/requirements.txt into $environment, for $("$base" --version)"
  "$base" -m venv "$environment"
  "$base" -c 'import site; print(*site.getsitepackages(), sep="\n")' \
    >"$("$python" -c 'import sysconfig; print(sysconfig.get_path("purelib"))')/base.pth"
  "$python" -m pip install --quiet --disable-pip-version-check -r "$root/tools/requirements.txt"
  # Pillow 12 and 13 give different bytes, and the tests compare with both.
  "$python" -m pip install --quiet --disable-pip-version-check --upgrade --target "$environment/pillow12" 'pillow==12.3.*'
  cp "$root/tools/requirements.txt" "$environment"
}

# need_packages FILE adds the packages that tools/FILE lists to that environment.
need_packages() {
  local record=$root/build/python/${1//\//-}
  cmp -s "$root/tools/$1" "$record" && return
  say "installing tools/$1 into $root/build/python"
  "$python" -m pip install --quiet --disable-pip-version-check --no-compile -r "$root/tools/$1"
  cp "$root/tools/$1" "$record"
}
