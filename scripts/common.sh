# shellcheck shell=bash
# What the scripts share. They say everything on standard error, and leave standard output to bench.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build_dir=${BENCH_BUILD_DIR:-$root/build}

say() { printf '%s: %s\n' "${0##*/}" "$*" >&2; }

fail() {
  say "$@"
  exit 3
}

# Installs whichever of these Debian packages are missing.
need_packages() {
  [[ -z ${BENCH_NO_INSTALL:-} ]] || return 0
  if ! command -v apt-get >/dev/null; then
    say "no apt here, so assuming that the equivalents of these are installed: $*"
    return 0
  fi
  local package missing=() as_root=()
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] ||
      missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  if ((EUID != 0)); then
    command -v sudo >/dev/null || fail "ask an administrator to run: apt-get install ${missing[*]}"
    as_root=(sudo)
  fi
  say "installing with ${as_root[*]:+sudo }apt-get: ${missing[*]}"
  # Two scripts may get here at once, and apt would refuse the second.
  local in_turn=(flock "$root/scripts/common.sh" "${as_root[@]}")
  "${in_turn[@]}" apt-get update -qq >&2 || say "could not update the package lists; trying anyway"
  "${in_turn[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2 </dev/null ||
    fail "apt-get could not install the packages; bench needs Debian 12, Ubuntu 24.04 or later"
}

need_build_packages() {
  need_packages g++ cmake ninja-build pkgconf libboost-dev libcli11-dev libdnnl-dev libeigen3-dev \
    libfmt-dev libhwy-dev libicu-dev libzip-dev nlohmann-json3-dev libbenchmark-dev libgtest-dev \
    librsvg2-2
}

need_test_packages() {
  need_packages git locales make python3-jsonschema python3-numpy python3-pytest
}

# Prints a Python that has the modules $1. apt's are for the system's Python, which another on the
# PATH may hide.
python_with() {
  if /usr/bin/python3 -c "import $1" 2>/dev/null; then echo /usr/bin/python3; else echo python3; fi
}

run_pytest() { "$(python_with 'numpy, pytest')" -m pytest -q -rs -p no:cacheprovider "$@"; }

# Configures the build folder. The arguments go to CMake.
configure() {
  local fresh=() log
  [[ -f $build_dir/CMakeCache.txt ]] || fresh=(-G Ninja -DCMAKE_BUILD_TYPE=Release -DBENCH_CARDS=present)
  if ! log=$(cmake -S "$root" -B "$build_dir" "${fresh[@]}" "$@" 2>&1); then
    printf '%s\n' "$log" >&2
    fail "CMake failed; if the CUDA toolkit is the cause, set BENCH_CUDA=OFF"
  fi
  if ((${#fresh[@]} > 0)); then
    [[ $log != *"Building without CUDA"* ]] || say "no nvcc is in use, so this build is CPU-only"
    sed -n "s/^-- Note:/${0##*/}:/p" <<<"$log" >&2
    say "building in $build_dir, which takes a few minutes the first time"
  fi
}

# Builds these targets. A build with nothing to do is silent.
build() {
  need_build_packages
  if [[ -n ${BENCH_CUDA:-} ]]; then
    configure -DBENCH_CUDA="$BENCH_CUDA"
  elif [[ ! -f $build_dir/build.ninja && ! -f $build_dir/Makefile ]]; then
    configure
  fi
  cmake --build "$build_dir" --parallel "$(nproc)" --target "$@" </dev/null |
    { grep --line-buffered -vE 'Re-checking globbed|Reading the commit|no work to do' || true; } >&2
}

# The same for a package, which must run on other GPUs than this machine's.
build_for_all_cards() {
  need_build_packages
  configure -DBENCH_CARDS=all ${BENCH_CUDA:+"-DBENCH_CUDA=$BENCH_CUDA"}
  build "$@"
}

# Puts the libraries that the programs in $1/bin need in $1/lib, and their licences in $1/licenses.
make_self_contained() {
  local top=$1 library package notice
  mkdir -p "$top"/{lib,licenses}
  strip "$top"/bin/*
  # The host keeps its own runtime, which its GPU driver was built to work with.
  ldd "$top"/bin/* | awk '$2 == "=>" {print $3}' | sort -u |
    grep -vE '/(ld-[^/]*|lib(c|dl|gcc_s|m|pthread|rt|stdc\+\+))\.so' |
    while read -r library; do
      cp -L "$library" "$top/lib"
      package=$(dpkg -S "*/$(basename "$(realpath "$library")")" 2>/dev/null | cut -d: -f1) || true
      notice=/usr/share/doc/${package%%$'\n'*}/copyright
      [[ ! -f $notice ]] || cp "$notice" "$top/licenses/${library##*/}.txt"
    done
  # Unlike a RUNPATH, an RPATH also serves the libraries' own needs.
  # shellcheck disable=SC2016
  patchelf --force-rpath --set-rpath '$ORIGIN/../lib' "$top"/bin/*
}
