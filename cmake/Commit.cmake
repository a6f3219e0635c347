# Keeps bench_commit.h up to date with a project's git commit. Both this build and the installed
# package use it, so a user's program records the user's commit.

if(CMAKE_SCRIPT_MODE_FILE)
  cmake_policy(VERSION 3.25)
  # This runs in the project's folder at every build. A project that merely lies inside some other
  # repository has no commit.
  execute_process(COMMAND git ls-files --error-unmatch CMakeLists.txt
                  RESULT_VARIABLE untracked OUTPUT_QUIET ERROR_QUIET)
  if(NOT untracked)
    execute_process(COMMAND git describe --always --dirty --abbrev=12 --exclude=*
                    OUTPUT_VARIABLE COMMIT OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
  endif()
  # The file is touched only if the commit has changed.
  file(CONFIGURE OUTPUT "${OUTPUT}" CONTENT "#define BENCH_COMMIT \"@COMMIT@\"\n" @ONLY)
  return()
endif()

# Adds the target bench_commit, which writes the header into `folder`.
function(bench_add_commit_target folder)
  file(MAKE_DIRECTORY "${folder}")
  add_custom_target(bench_commit
    COMMAND ${CMAKE_COMMAND} "-DOUTPUT=${folder}/bench_commit.h"
            -P "${CMAKE_CURRENT_FUNCTION_LIST_FILE}"
    BYPRODUCTS "${folder}/bench_commit.h"
    WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
    COMMENT "Reading the commit"
    VERBATIM)
endfunction()
