# Which GPUs the kernels are compiled for. Each architecture adds minutes to the build.

# Sets `result` to a list for CMAKE_CUDA_ARCHITECTURES. If `cards` is "present", that is for the
# cards of this machine. Otherwise, or if it has none, it is for every card from Turing on: Ada runs
# Ampere's code, and the driver compiles Hopper's PTX for later cards.
function(bench_cuda_architectures result cards nvcc)
  set(${result} 75-real 80-real 90 PARENT_SCOPE)
  if(NOT cards STREQUAL present)
    return()
  endif()
  execute_process(COMMAND nvidia-smi --query-gpu=compute_cap --format=csv,noheader
                  OUTPUT_VARIABLE listed RESULT_VARIABLE failure ERROR_QUIET TIMEOUT 60)
  if(failure)
    return()
  endif()
  execute_process(COMMAND ${nvcc} --list-gpu-code OUTPUT_VARIABLE known ERROR_QUIET)
  string(REGEX MATCHALL "[0-9]+" known "${known}")
  list(SORT known COMPARE NATURAL)
  string(REGEX MATCHALL "[0-9]+\\.[0-9]" capabilities "${listed}")
  list(REMOVE_DUPLICATES capabilities)

  set(chosen)
  foreach(capability IN LISTS capabilities)
    # A card that is newer than the toolkit gets the PTX of the latest that the toolkit knows.
    string(REPLACE "." "" card ${capability})
    set(nearest)
    foreach(architecture IN LISTS known)
      if(architecture LESS_EQUAL card)
        set(nearest ${architecture})
      endif()
    endforeach()
    if(nearest)
      list(APPEND chosen ${nearest})
    else()
      message(STATUS "Note: this CUDA toolkit cannot build for the GPU of compute capability "
                     "${capability}; use an older toolkit, or only the CPU")
    endif()
  endforeach()
  if(chosen)
    list(REMOVE_DUPLICATES chosen)
    set(${result} ${chosen} PARENT_SCOPE)
  endif()
endfunction()
