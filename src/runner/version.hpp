// The version and the build of the library. A user's program that links it has a build of its own.
#pragma once

#include "bench/build_info.hpp"

namespace bench::runner {

extern const char* const kVersion;
extern const BuildInfo kLibraryBuild;

}  // namespace bench::runner
