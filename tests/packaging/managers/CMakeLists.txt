# Packages keel with Conan and with vcpkg, and builds and runs ../compiled with each. Neither reaches
# the network: keel's dependencies are stand-in packages for the libraries on this machine.

include(../consumer_tests.cmake)
if(NOT machines_libraries)
    return()
endif()

option(KEEL_PACKAGE_WHOLE_LIBRARY "Test the packages with all of keel, which takes minutes" OFF)
find_program(KEEL_CONAN conan HINTS "${KEEL_DOWNLOAD_DIR}/conan/bin" REQUIRED)
find_program(KEEL_VCPKG vcpkg HINTS "${KEEL_DOWNLOAD_DIR}/vcpkg/bin" REQUIRED)
find_path(KEEL_VCPKG_ROOT .vcpkg-root
    HINTS "${KEEL_DOWNLOAD_DIR}/vcpkg/share/vcpkg" ENV VCPKG_ROOT REQUIRED)

foreach(manager IN ITEMS conan vcpkg)
    keel_add_consumer_test(${manager} ${manager} -DCONSUMER=compiled
        "-DIS_LIGHT=$<NOT:$<BOOL:${KEEL_PACKAGE_WHOLE_LIBRARY}>>" -DVERSION=${PROJECT_VERSION}
        "-DCONAN=${KEEL_CONAN}" "-DVCPKG=${KEEL_VCPKG}" "-DVCPKG_ROOT=${KEEL_VCPKG_ROOT}"
        "-DPFR_FOLDER=${KEEL_PFR_INCLUDE_DIR}" ${machines_libraries}
        OPTIONS ${unity} -DWITH_EXTENSIONS=ON -DEXPECT_PACKAGES=ON
                -DCMAKE_BUILD_TYPE=Debug -DCMAKE_CXX_FLAGS_DEBUG=)
endforeach()

add_test(NAME packaging/manifests_have_keels_version
    COMMAND "${CMAKE_COMMAND}" -DCHECK=ON -P "${PROJECT_SOURCE_DIR}/tools/copy_version.cmake")
