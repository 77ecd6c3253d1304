# Installs the headers, the GDB printers and a relocatable CMake package.

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(package_folder "${CMAKE_INSTALL_DATADIR}/cmake/keel")

write_basic_package_version_file("${PROJECT_BINARY_DIR}/keel-config-version.cmake"
    COMPATIBILITY SameMajorVersion ARCH_INDEPENDENT)

install(DIRECTORY include/keel DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
install(TARGETS keel EXPORT keel-targets INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
install(EXPORT keel-targets NAMESPACE keel:: DESTINATION "${package_folder}")
install(FILES cmake/keel-config.cmake cmake/compiled.cmake cmake/link_graph.cmake
    cmake/parts.cmake cmake/pfr.cmake
    "${PROJECT_BINARY_DIR}/keel-config-version.cmake" DESTINATION "${package_folder}")
# Optional, because a copy of keel in another project may leave tools/ out.
install(FILES tools/gdb/keel_printers.py DESTINATION "${CMAKE_INSTALL_DATADIR}/keel" OPTIONAL)
install(FILES LICENSE DESTINATION "${CMAKE_INSTALL_DATADIR}/doc/keel")
