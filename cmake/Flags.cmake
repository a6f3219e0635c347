# There is no -march: the binary moves between machines, and Highway picks SIMD code at run time.
# Without contraction, a seed gives the same inputs whether or not the CPU has FMA.
# With each function on a cache line of its own, a change to one does not move the loops of the
# others across lines, which can alter their speed by a tenth and pass for a regression.
set(cxx_flags -Wall -Wextra -Wpedantic -Wshadow -ffp-contract=off -falign-functions=64)
set(cuda_flags -lineinfo --expt-relaxed-constexpr --extended-lambda -Xcompiler=-Wall,-Wextra)

if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  list(APPEND cxx_flags -Wno-restrict) # GCC 12 raises it falsely inside std::string.
endif()

if(BENCH_WERROR)
  list(APPEND cxx_flags -Werror)
  list(APPEND cuda_flags -Werror=all-warnings -Xcompiler=-Werror)
endif()

if(BENCH_SANITIZE)
  set(sanitizers -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all)
  # -Og builds in half the time of -O2, and optimises away less of what the sanitizers look for.
  list(APPEND cxx_flags ${sanitizers} -Og -g1 -fno-omit-frame-pointer -D_GLIBCXX_ASSERTIONS)
  add_link_options(${sanitizers})
endif()

add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:${cxx_flags}>"
                    "$<$<COMPILE_LANGUAGE:CUDA>:${cuda_flags}>")
