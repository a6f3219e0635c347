# Most of the time that a file takes to compile or lint goes on the headers that it shares with its
# neighbours, so files are compiled in groups. Names local to a file must differ within its group.
option(BENCH_UNITY "Compile in a few large groups; OFF makes rebuilds after an edit quicker" ON)

# Puts each of a target's C++ sources whose path matches `pattern` in `group`.
function(bench_group_sources target group pattern)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${BENCH_UNITY} UNITY_BUILD_MODE GROUP)
  get_target_property(files ${target} SOURCES)
  foreach(file IN LISTS files)
    file(RELATIVE_PATH path ${PROJECT_SOURCE_DIR} ${file})
    if(path MATCHES "\\.cpp$" AND path MATCHES "^${pattern}")
      set_source_files_properties(${file} PROPERTIES UNITY_GROUP ${group})
    endif()
  endforeach()
endfunction()
