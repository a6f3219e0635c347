find_package(Boost 1.74 REQUIRED CONFIG)
find_package(CLI11 2.1 REQUIRED)
find_package(Eigen3 REQUIRED NO_MODULE)
find_package(fmt 9 REQUIRED)
find_package(ICU 72 REQUIRED COMPONENTS uc)
find_package(nlohmann_json 3.11 REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS CXX)

# The CMake packages of these three ask for things that we do not use: libzip's for its command-line
# tools, Highway's for its test library, and oneDNN's for OpenCL.
find_package(PkgConfig REQUIRED)
pkg_check_modules(libzip REQUIRED IMPORTED_TARGET libzip>=1.7)
pkg_check_modules(highway REQUIRED IMPORTED_TARGET libhwy>=1.0.3)
find_library(DNNL_LIBRARY dnnl REQUIRED)
find_path(DNNL_INCLUDE_DIR oneapi/dnnl/dnnl.hpp REQUIRED)

if(BENCH_TESTS)
  find_package(benchmark REQUIRED)
  find_package(GTest REQUIRED)
endif()
