#pragma once

// The CMake package writes this header, and defines BENCH_BUILD_TYPE.
#if __has_include(<bench_commit.h>)
#include <bench_commit.h>
#else
#define BENCH_COMMIT ""
#endif

#ifndef BENCH_BUILD_TYPE
#define BENCH_BUILD_TYPE ""
#endif

#define BENCH_DOTTED_TEXT(major, minor, patch) #major "." #minor "." #patch
#define BENCH_DOTTED(major, minor, patch) BENCH_DOTTED_TEXT(major, minor, patch)

namespace bench {

/// How a program was built. Its results record this. What is unknown is empty.
struct BuildInfo {
  const char* commit = "";
  const char* build_type = "";
  const char* compiler = "";
  bool optimised = false;
};

/// The build of the source file that includes this header. It is not `inline`, since each file has
/// its own.
constexpr BuildInfo kThisBuild {
  BENCH_COMMIT, BENCH_BUILD_TYPE,
#if defined(__clang__)
      "Clang " BENCH_DOTTED(__clang_major__, __clang_minor__, __clang_patchlevel__),
#else
      "GNU " BENCH_DOTTED(__GNUC__, __GNUC_MINOR__, __GNUC_PATCHLEVEL__),
#endif
#if defined(__OPTIMIZE__) && !defined(__CUDACC_DEBUG__)
      true,
#else
      false,
#endif
};

}  // namespace bench
