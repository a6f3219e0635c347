# Runs at every build, and touches OUTPUT only if something in it has changed.
if(EXISTS .git)
  execute_process(COMMAND git describe --always --dirty --abbrev=12 --exclude=*
                  OUTPUT_VARIABLE COMMIT OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
endif()
file(CONFIGURE OUTPUT ${OUTPUT} CONTENT [[
#include "runner/version.hpp"

const char* const bench::runner::kVersion = "@VERSION@";
const char* const bench::runner::kCommit = "@COMMIT@";
const char* const bench::runner::kBuildType = "@BUILD_TYPE@";
const char* const bench::runner::kCompiler = "@COMPILER@";
]] @ONLY)
