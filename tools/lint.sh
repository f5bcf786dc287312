# The checks of ./run lint.

cd "$root"
files() { git ls-files --cached --others --exclude-standard -- "$@"; }
sources=('*.hpp' '*.cpp' '*.cuh' '*.cu')

if [[ ${1:-} == --fix ]]; then
  files "${sources[@]}" | xargs clang-format-22 -i
  "$python" -m ruff check --quiet --fix-only .
  "$python" -m ruff format --quiet .
  exit
fi

# Every check runs, and any of them fails the whole.
status=0

say "clang-format, ruff and mypy"
files "${sources[@]}" | xargs clang-format-22 --dry-run --Werror || status=1
"$python" -m ruff format --check . || status=1
"$python" -m ruff check . || status=1
"$python" -m mypy || status=1

# The build's own commands will not do: it compiles some files twice, and others with nvcc.
flags=(-std=c++20 -Iinclude -I. -Iexamples -isystem /usr/include/eigen3
  -isystem "$("$python" -m nanobind --include_dir)"
  -isystem "$("$python" -c 'import sysconfig; print(sysconfig.get_path("include"))')"
  '-DBATTEN_TEST_DATA_DIR=""' '-DBATTEN_VERSION=""' '-DBATTEN_CUDA_LIBRARY_DIR=""' -DBATTEN_HAS_EIGEN)
# The analyzer's last paths through each function cost much and find little. BATTEN_DEEP_LINT=1 takes them.
[[ -n ${BATTEN_DEEP_LINT:-} ]] || flags+=(-Xclang -analyzer-config -Xclang max-nodes=15000)
tidy() { xargs -r -P "$jobs" -I{} clang-tidy-22 --quiet {} -- "$@" "${flags[@]}"; }

# precompile NAME HEADER... makes build/lint/NAME.pch, which spares each file the parsing of those headers.
precompile() {
  mkdir -p build/lint
  printf '#include <%s>\n' "${@:2}" >"build/lint/$1.hpp"
  clang++-22 "${flags[@]}" -fpch-instantiate-templates "build/lint/$1.hpp" -o "build/lint/$1.pch"
}

say "clang-tidy"
standard=(algorithm array atomic cmath complex functional memory mutex numeric optional span sstream string vector)
precompile standard "${standard[@]}"
precompile tests "${standard[@]}" random Eigen/Core gtest/gtest.h
files 'tests/host_launcher/*.cpp' |
  tidy -Itests/host_launcher -idirafter "$("${CXX:-c++}" -print-file-name=include)" || status=1
if command -v nvcc >/dev/null; then
  toolkit=$(dirname "$(dirname "$(readlink -f "$(command -v nvcc)")")")
  files '*.cu' | tidy -x cuda --cuda-path="$toolkit" --cuda-host-only --cuda-gpu-arch=sm_80 \
    -Wno-unknown-cuda-version -isystem "$toolkit/include/cccl" || status=1
  flags+=(-DBATTEN_HAS_CUDA=1 -isystem "$toolkit/include")
  files 'kernels/*.cpp' | tidy -include-pch build/lint/standard.pch || status=1
else
  say "there is no nvcc, so the kernels are checked as the host launcher compiles them"
  files 'kernels/*.cu' | tidy -x c++ -Itests/host_launcher || status=1
  flags+=(-DBATTEN_HAS_CUDA=0)
fi
files '*.cpp' ':!kernels' ':!tests' | tidy -include-pch build/lint/standard.pch || status=1
files 'tests/*.cpp' ':!tests/host_launcher' | tidy -include-pch build/lint/tests.pch || status=1
exit "$status"
