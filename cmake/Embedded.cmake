# Puts text files into the program, so that a copy of it has them wherever it goes: the suites, the
# Python worker, the header for users' kernels, and the starters of `bench new`.
file(GLOB suite_files CONFIGURE_DEPENDS configs/*.json)
file(GLOB_RECURSE embedded_files CONFIGURE_DEPENDS python/bench_worker/*.py examples/starters/*.py
     examples/starters/*.cpp examples/starters/*.cu peers/*_torch.py)
list(APPEND embedded_files ${suite_files} ${PROJECT_SOURCE_DIR}/python/serve.py
     ${PROJECT_SOURCE_DIR}/include/bench/kernel.h)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${embedded_files})

set(embedded_entries "")
foreach(file IN LISTS embedded_files)
  file(RELATIVE_PATH path ${PROJECT_SOURCE_DIR} ${file})
  file(READ ${file} text)
  string(APPEND embedded_entries "      {\"${path}\", R\"embedded(${text})embedded\"},\n")
endforeach()

set(embedded_source ${PROJECT_BINARY_DIR}/generated/embedded_files.cpp)
file(CONFIGURE OUTPUT ${embedded_source} CONTENT [[
#include "files/embedded_files.hpp"

const std::map<std::string, std::string_view>& bench::embedded_files() {
  static const std::map<std::string, std::string_view> files{
@embedded_entries@  };
  return files;
}
]] @ONLY)
