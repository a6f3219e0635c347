# What `cmake --install` gives, and the .deb that CPack makes of it.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(data_dir ${CMAKE_INSTALL_DATADIR}/bench)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/bench)
# Whatever the umask, other users must be able to read what is installed.
set(CMAKE_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)

# The program goes on finding libraries that are outside the system's folders.
set_target_properties(bench PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS bench bench_core)
install(DIRECTORY include/bench TYPE INCLUDE)
install(FILES ${suite_files} DESTINATION ${data_dir}/suites)
install(FILES docs/result.schema.json DESTINATION ${data_dir})
file(GLOB python_scripts CONFIGURE_DEPENDS scripts/*.py)
install(PROGRAMS ${python_scripts} scripts/slurm-array DESTINATION ${data_dir}/scripts)
install(DIRECTORY peers DESTINATION ${data_dir} PATTERN __pycache__ EXCLUDE)
install(FILES scripts/completion.bash
        DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME bench)
install(FILES README.md LICENSE TYPE DOC)
install(DIRECTORY docs examples TYPE DOC PATTERN build EXCLUDE)

configure_package_config_file(cmake/benchConfig.cmake.in package/benchConfig.cmake
  INSTALL_DESTINATION ${package_dir} PATH_VARS CMAKE_INSTALL_INCLUDEDIR CMAKE_INSTALL_LIBDIR)
write_basic_package_version_file(package/benchConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES cmake/Commit.cmake DESTINATION ${package_dir})
install(DIRECTORY ${PROJECT_BINARY_DIR}/package/ DESTINATION ${package_dir})

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The bench developers")
set(CPACK_PACKAGE_DESCRIPTION "bench measures the time, energy and heat of workloads, says which device
should run them, and catches regressions. The package has the program, its
manual, and a library for adding workloads of your own.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# It is loaded on first use, for --plot, so the search for linked libraries does not find it.
set(CPACK_DEBIAN_PACKAGE_DEPENDS librsvg2-2)
# What find_package(bench) needs.
set(CPACK_DEBIAN_PACKAGE_SUGGESTS
    "cmake, g++, make, pkgconf, libdnnl-dev, libfmt-dev, libhwy-dev, libicu-dev, libzip-dev")
include(CPack)
