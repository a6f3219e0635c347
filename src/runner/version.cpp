// Only this file sees the commit, so that a new one recompiles nothing else.
#include "runner/version.hpp"

namespace bench::runner {

const char* const kVersion = BENCH_VERSION;
const BuildInfo kLibraryBuild = kThisBuild;

}  // namespace bench::runner
