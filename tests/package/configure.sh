# What the checks that only run CMake's configure step share. They work in a temporary folder.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

fail() {
  cat log >&2
  echo "FAILED: $*" >&2
  exit 1
}

# passes COMMAND... and stops COMMAND... check its status, and keep its output for `says`.
passes() { "$@" >log 2>&1 || fail "this stopped: $*"; }
stops() { ! "$@" >log 2>&1 || fail "this did not stop: $*"; }

# says TEXT... checks the last command's output for each text, wherever CMake has wrapped it.
says() {
  local output text
  output=$(tr -s ' \n' ' ' <log)
  for text in "$@"; do
    [[ $output == *"$text"* ]] || fail "the output lacks: $text"
  done
}

# configure_batten [CMAKE_OPTION...] configures build/. Options stay in its cache.
configure_batten() { cmake -S "$root" -B build -DBUILD_TESTING=OFF "$@"; }

# install_package [CMAKE_OPTION...] installs into prefix/, with an empty file for the library.
install_package() {
  passes configure_batten "$@"
  touch build/libbatten.a
  rm -rf prefix
  passes cmake --install build --prefix "$work/prefix"
}

# find_batten REQUEST [CMAKE_OPTION...] runs find_package(batten REQUIRED REQUEST) on prefix/.
find_batten() {
  rm -f consumer/CMakeCache.txt
  cmake -S "$root/tests/package/consumer" -B consumer -DCMAKE_PREFIX_PATH="$work/prefix" \
    -DREQUEST="${1// /;}" "${@:2}"
}

# Exits with the status that CTest is told to count as a skip.
need_nvcc() {
  command -v "${CUDACXX:-nvcc}" >/dev/null && return
  echo "skipped, since there is no nvcc"
  exit 77
}
