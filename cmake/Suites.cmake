# Puts the suites in configs/ into the program, so that a copy of it has them wherever it goes.
file(GLOB suite_files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/configs/*.json)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${suite_files})

set(suite_entries "")
foreach(file IN LISTS suite_files)
  get_filename_component(name ${file} NAME_WE)
  file(READ ${file} text)
  string(APPEND suite_entries "      {\"${name}\", R\"suite(${text})suite\"},\n")
endforeach()

set(suites_source ${PROJECT_BINARY_DIR}/suites.cpp)
file(CONFIGURE OUTPUT ${suites_source} CONTENT [[
#include "store/suite_file.hpp"

const std::map<std::string, std::string>& bench::store::installed_suites() {
  static const std::map<std::string, std::string> suites{
@suite_entries@  };
  return suites;
}
]] @ONLY)
