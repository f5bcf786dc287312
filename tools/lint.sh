# The checks of ./run lint.

cd "$root"
files() { git ls-files --cached --others --exclude-standard -- "$@"; }

python_tools=$root/build/linters
if [[ ! -x $python_tools/bin/mypy ]]; then
  say "installing ruff and mypy into $python_tools"
  python3 -m venv "$python_tools"
  "$python_tools/bin/pip" install --quiet --disable-pip-version-check -r tools/lint-requirements.txt
fi

if [[ ${1:-} == --fix ]]; then
  files '*.hpp' '*.cpp' '*.cuh' '*.cu' | xargs clang-format-22 -i
  "$python_tools/bin/ruff" format --quiet .
  exit
fi

say "clang-format, ruff and mypy"
files '*.hpp' '*.cpp' '*.cuh' '*.cu' | xargs clang-format-22 --dry-run --Werror
"$python_tools/bin/ruff" format --check .
"$python_tools/bin/ruff" check .
files '*.py' ':!tests' | xargs -r "$python_tools/bin/mypy"

# The build's own commands will not do: it compiles some files twice, and others with nvcc.
flags=(-std=c++20 -Iinclude -I. -Iexamples/demo -isystem /usr/include/eigen3 '-DBATTEN_TEST_DATA_DIR=""')
tidy() { xargs -r -P "$jobs" -I{} clang-tidy-22 --quiet {} -- "$@" "${flags[@]}"; }

say "clang-tidy"
files 'tests/host_launcher/*.cpp' | tidy -Itests/host_launcher -idirafter "$("${CXX:-c++}" -print-file-name=include)"
if command -v nvcc >/dev/null; then
  toolkit=$(dirname "$(dirname "$(readlink -f "$(command -v nvcc)")")")
  files '*.cpp' ':!tests/host_launcher' | tidy -DBATTEN_HAS_CUDA=1 -isystem "$toolkit/include"
  files '*.cu' | tidy -x cuda --cuda-path="$toolkit" --cuda-host-only --cuda-gpu-arch=sm_80 \
    -Wno-unknown-cuda-version -isystem "$toolkit/include/cccl"
else
  say "there is no nvcc, so the kernels are checked as the host launcher compiles them"
  files '*.cpp' ':!tests/host_launcher' ':!kernels' | tidy -DBATTEN_HAS_CUDA=0
  files 'kernels/*.cu' | tidy -x c++ -Itests/host_launcher
fi
