# There is no -march: the binary moves between machines, and Highway picks SIMD code at run time.
# Without contraction, a seed gives the same inputs whether or not the CPU has FMA.
# With each function on a cache line of its own, a change to one does not move the loops of the
# others across lines, which can alter their speed by a tenth and pass for a regression.
set(cxx_flags -Wall -Wextra -Wpedantic -Wshadow -ffp-contract=off -falign-functions=64)
set(cuda_flags -lineinfo --expt-relaxed-constexpr --extended-lambda -Xcompiler=-Wall,-Wextra)

if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  list(APPEND cxx_flags -Wno-restrict) # GCC 12 raises it falsely inside std::string.
elseif(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  # GCC 13 raises it for any function that takes a temporary and returns a reference.
  list(APPEND cxx_flags -Wno-dangling-reference)
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_SYSTEM_PROCESSOR STREQUAL aarch64)
  list(APPEND cxx_flags -Wno-psabi) # Its notes concern code that is linked with GCC 9's or older.
endif()

if(BENCH_WERROR)
  list(APPEND cxx_flags -Werror)
  list(APPEND cuda_flags -Werror=all-warnings -Xcompiler=-Werror)
endif()

if(BENCH_SANITIZE)
  set(sanitizers -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all)
  # -Og builds in half the time of -O2, and optimises away less of what the sanitizers look for.
  list(APPEND cxx_flags ${sanitizers} -Og -g1 -fno-omit-frame-pointer -D_GLIBCXX_ASSERTIONS)
  # The checks' tables hold a million addresses, which every start would otherwise relocate.
  list(APPEND cxx_flags -fno-pie)
  list(APPEND sanitizers -no-pie)
  add_link_options(${sanitizers})
endif()

# For code that is neither timed nor busy.
string(TOUPPER "${CMAKE_BUILD_TYPE}" build_type)
if(BENCH_SANITIZE AND CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  set(untimed_flags --param=asan-instrumentation-with-call-threshold=0) # The same checks, as calls.
elseif(NOT BENCH_SANITIZE AND CMAKE_CXX_FLAGS_${build_type} MATCHES "-O[23]")
  set(untimed_flags -O1)
endif()

add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:${cxx_flags}>"
                    "$<$<COMPILE_LANGUAGE:CUDA>:${cuda_flags}>")

if(BENCH_CCACHE)
  find_program(CCACHE_PROGRAM ccache)
  if(CCACHE_PROGRAM)
    set(CMAKE_CXX_COMPILER_LAUNCHER ${CCACHE_PROGRAM})
    set(CMAKE_CUDA_COMPILER_LAUNCHER ${CCACHE_PROGRAM})
  endif()
endif()
