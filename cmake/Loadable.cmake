# Python runs users' Python files, and loads the harness to do so. It cannot load an ordinary
# executable, and `bench` is to stay one file. So `bench` is linked as a shared library that can
# also be run, as the C library itself is: it has an entry point, and names the dynamic linker.
if(NOT BENCH_SANITIZE) # The sanitizers' runtime must be the first library of a process.
  set(CMAKE_POSITION_INDEPENDENT_CODE ON)
  add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-fPIC;-fno-semantic-interposition>")
endif()

function(bench_make_loadable target)
  if(BENCH_SANITIZE)
    return()
  endif()
  execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=Scrt1.o
                  OUTPUT_VARIABLE start_code OUTPUT_STRIP_TRAILING_WHITESPACE)
  execute_process(COMMAND ${CMAKE_CXX_COMPILER} "-###" -x c++ /dev/null ERROR_VARIABLE commands)
  if(NOT commands MATCHES "-dynamic-linker[\" =]+([^\" ]+)")
    message(FATAL_ERROR "${CMAKE_CXX_COMPILER} does not say which dynamic linker it uses")
  endif()
  set(folder ${PROJECT_BINARY_DIR}/generated)
  file(CONFIGURE OUTPUT ${folder}/dynamic_linker.cpp CONTENT
       "[[gnu::used, gnu::section(\".interp\")]] const char kDynamicLinker[] = \"${CMAKE_MATCH_1}\";\n")
  # Nothing else is exported, so none of our symbols can be mixed up with a Python library's.
  file(CONFIGURE OUTPUT ${folder}/exports.map CONTENT "{ global: bench_serve_python; local: *; };\n")
  target_sources(${target} PRIVATE ${folder}/dynamic_linker.cpp)
  target_link_options(${target} PRIVATE -shared ${start_code} LINKER:-e,_start LINKER:--no-undefined
                      LINKER:--version-script=${folder}/exports.map)
endfunction()
