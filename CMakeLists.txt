cmake_minimum_required(VERSION 3.25)
project(bench VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "Times real workloads on CPUs and GPUs, and checks every answer")

option(BENCH_CUDA "Build the CUDA kernels if nvcc is found" ON)
set(BENCH_CARDS all CACHE STRING "Which GPUs to build for: all, or present for this machine's")
option(BENCH_CUDNN "Use cuDNN if its header is found" ON)
option(BENCH_TESTS "Build the tests and the Google Benchmark cross-check" ON)
option(BENCH_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(BENCH_WERROR "Treat compiler warnings as errors" OFF)
option(BENCH_CCACHE "Compile through ccache if it is found" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

include(cmake/Commit.cmake)
include(cmake/Cuda.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Embedded.cmake)
include(cmake/Flags.cmake)
include(cmake/Loadable.cmake)
include(cmake/Unity.cmake)

# Every source file in these folders is part of the library, so a new one needs no line here.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.cpp src/*.cu kernels/*.cpp kernels/*.cu)
list(REMOVE_ITEM sources ${PROJECT_SOURCE_DIR}/src/main.cpp)
file(GLOB cuda_sources CONFIGURE_DEPENDS src/platform/cuda/* kernels/*/cuda*)
list(FILTER cuda_sources EXCLUDE REGEX "/(kernel_trace|nvml)\\.") # They need no toolkit.
set(cuda_absent ${PROJECT_SOURCE_DIR}/src/platform/cuda/absent.cpp)
if(BENCH_HAS_CUDA)
  list(REMOVE_ITEM sources ${cuda_absent})
else()
  list(REMOVE_ITEM sources ${cuda_sources})
  list(APPEND sources ${cuda_absent})
endif()
file(GLOB cudnn_sources src/platform/cuda/cudnn* kernels/*/*cudnn*)
if(NOT BENCH_HAS_CUDNN)
  list(REMOVE_ITEM sources ${cudnn_sources})
endif()

# These use instructions that only Hopper has, so they are built apart, for it alone.
file(GLOB hopper_sources CONFIGURE_DEPENDS kernels/*/*_sm90a.cu)
list(REMOVE_ITEM sources ${hopper_sources})

bench_add_commit_target(${PROJECT_BINARY_DIR}/commit)
set_source_files_properties(src/runner/version.cpp PROPERTIES
  INCLUDE_DIRECTORIES ${PROJECT_BINARY_DIR}/commit
  COMPILE_DEFINITIONS "BENCH_VERSION=\"${PROJECT_VERSION}\";BENCH_BUILD_TYPE=\"$<CONFIG>\""
  SKIP_UNITY_BUILD_INCLUSION ON)

if(CUPTI_INCLUDE_DIR AND BENCH_HAS_CUDA)
  set_source_files_properties(src/platform/cuda/kernel_trace.cpp PROPERTIES
    COMPILE_OPTIONS "-isystem;${CUPTI_INCLUDE_DIR}" COMPILE_DEFINITIONS BENCH_HAS_CUPTI=1)
endif()

# What all of the code is compiled with.
add_library(bench_common INTERFACE)
target_include_directories(bench_common INTERFACE include src .)
target_compile_definitions(bench_common INTERFACE
  BENCH_HAS_CUDA=${BENCH_HAS_CUDA} BENCH_HAS_CUDNN=${BENCH_HAS_CUDNN}
  FMT_DEPRECATED_HEAVY_CORE # Without it, fmt 12.2's core.h lacks fmt::format.
  # Arrays of vectors need a size that is known when compiling.
  "HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128|HWY_RVV)")
target_link_libraries(bench_common INTERFACE
  fmt::fmt nlohmann_json::nlohmann_json OpenMP::OpenMP_CXX PkgConfig::highway)
if(BENCH_HAS_CUDA)
  target_link_libraries(bench_common INTERFACE CUDA::cudart_static)
endif()
if(BENCH_HAS_CUDNN)
  target_include_directories(bench_common SYSTEM INTERFACE ${CUDNN_INCLUDE_DIR})
endif()

# Nothing in these folders is timed or busy, so they are built apart with flags that compile faster.
set(untimed_sources ${sources})
list(FILTER untimed_sources INCLUDE REGEX "/src/(arrays|cli|external|git|process|render|runner|studies)/")
list(REMOVE_ITEM sources ${untimed_sources})
add_library(bench_untimed OBJECT ${untimed_sources})
add_dependencies(bench_untimed bench_commit)
bench_group_sources(bench_untimed commands "src/(cli|process|runner|studies)/")
bench_group_sources(bench_untimed external "src/(external|git)/")
bench_group_sources(bench_untimed output "src/(arrays|render)/")
target_compile_options(bench_untimed PRIVATE ${untimed_flags})
target_link_libraries(bench_untimed PRIVATE bench_common CLI11::CLI11 PkgConfig::libzip)

add_library(bench_core STATIC ${sources} ${embedded_source})
bench_group_sources(bench_core harness "src/(api|harness|model|platform|sensors|stats|text)/")
bench_group_sources(bench_core results "src/(analysis|files|logs|store)/")
bench_group_sources(bench_core json src/json/)
bench_group_sources(bench_core workloads src/workloads/)
# Not the files that Highway compiles once for each instruction set.
bench_group_sources(bench_core kernels
  "kernels/(.*/(weights|layers|schedule|graph_network|cpu_(passes|baseline|versions))|gemm/cpu_onednn|spikes/cpu)\\.cpp")
target_sources(bench_core PRIVATE $<TARGET_OBJECTS:bench_untimed>)
target_include_directories(bench_core SYSTEM PRIVATE ${DNNL_INCLUDE_DIR})
target_compile_definitions(bench_core PRIVATE BENCH_CUDA_LIBRARY_DIR="${CUDAToolkit_LIBRARY_DIR}"
                                              BENCH_CUDNN_LIBRARY_DIR="${cudnn_library_dir}")
target_link_libraries(bench_core
  PUBLIC bench_common
  PRIVATE Boost::headers Eigen3::Eigen ICU::uc PkgConfig::libzip ${DNNL_LIBRARY} ${CMAKE_DL_LIBS})
if(BENCH_HAS_CUDA AND CMAKE_CUDA_COMPILER_VERSION VERSION_GREATER_EQUAL 12.3)
  add_library(bench_hopper OBJECT ${hopper_sources})
  # CMake 3.25 cannot name this architecture.
  set_target_properties(bench_hopper PROPERTIES CUDA_ARCHITECTURES OFF)
  target_compile_options(bench_hopper PRIVATE -gencode=arch=compute_90a,code=sm_90a)
  target_include_directories(bench_hopper PRIVATE src .)
  target_sources(bench_core PRIVATE $<TARGET_OBJECTS:bench_hopper>)
  target_compile_definitions(bench_core PRIVATE BENCH_HAS_SM90A=1)
endif()

add_executable(bench src/main.cpp)
target_link_libraries(bench PRIVATE bench_core)
bench_make_loadable(bench)

include(cmake/Install.cmake)

if(BENCH_TESTS)
  enable_testing()
  add_subdirectory(benchmarks)
  add_subdirectory(tests)
endif()
