// Facts about the build, which CMake writes into a source file of their own.
#pragma once

namespace bench::runner {

extern const char* const kVersion;
extern const char* const kCommit;  ///< Empty outside a git checkout.
extern const char* const kBuildType;
extern const char* const kCompiler;

}  // namespace bench::runner
