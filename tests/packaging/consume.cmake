# Copies the project in the folder CONSUMER to a temporary folder, gives it keel by ROUTE, configures
# it with OPTIONS, builds it and runs it. The temporary folder is kept when the test fails.
#
#   CONSUMERS_CMAKE  The CMake that installs keel and builds the project.
#   PFR_FOLDER       The consumer's Boost.PFR. Without it, the consumer has a Boost that is too old.
#   WITH_PARTS       The consumer has a stand-in for the library of each optional part.
#   IS_LIGHT         The copy of keel is the one from lighten.cmake.

cmake_minimum_required(VERSION 3.25)

function(run)
    execute_process(COMMAND ${ARGN} COMMAND_ECHO STDOUT COMMAND_ERROR_IS_FATAL ANY)
endfunction()

# The command that follows must fail, and print something that matches `pattern`.
function(run_and_fail pattern)
    execute_process(COMMAND ${ARGN} RESULT_VARIABLE status OUTPUT_VARIABLE output ERROR_VARIABLE output)
    if(status EQUAL 0 OR NOT output MATCHES "${pattern}")
        message(FATAL_ERROR "this did not fail with \"${pattern}\": ${ARGN}\n${output}")
    endif()
endfunction()

find_path(temporary . PATHS ENV TMPDIR ENV TEMP /tmp NO_DEFAULT_PATH REQUIRED)
string(RANDOM LENGTH 12 suffix)
cmake_path(SET work NORMALIZE "${temporary}/keel consumer ${suffix}")
set(toolchain -G "${GENERATOR}" "-DCMAKE_CXX_COMPILER=${COMPILER}")

if(NOT DEFINED CONSUMER)
    set(CONSUMER consumer)
endif()
file(COPY "${CMAKE_CURRENT_LIST_DIR}/${CONSUMER}/" DESTINATION "${work}/consumer")
file(COPY "${KEEL_FOLDER}/CMakeLists.txt" "${KEEL_FOLDER}/LICENSE" "${KEEL_FOLDER}/cmake"
    "${KEEL_FOLDER}/include" DESTINATION "${work}/keel")
file(COPY "${KEEL_FOLDER}/tools/gdb" DESTINATION "${work}/keel/tools")
if(IS_LIGHT)
    include("${CMAKE_CURRENT_LIST_DIR}/lighten.cmake")
endif()

# Searches are confined to the temporary folder, whatever libraries this machine has.
set(search_options "-DCMAKE_PREFIX_PATH=${work}/prefix" "-DCMAKE_FIND_ROOT_PATH=${work}"
    -DCMAKE_FIND_ROOT_PATH_MODE_INCLUDE=ONLY -DCMAKE_FIND_ROOT_PATH_MODE_PACKAGE=ONLY
    -DCMAKE_FIND_ROOT_PATH_MODE_LIBRARY=ONLY)

if(ROUTE STREQUAL "find_package")
    # keel is installed where PFR is present, and then moved. Neither may leave a trace.
    file(WRITE "${work}/packager/include/boost/pfr/core_name.hpp" "#error the packager's Boost\n")
    run("${CONSUMERS_CMAKE}" -S "${work}/keel" -B "${work}/keel/build" ${toolchain}
        "-DCMAKE_PREFIX_PATH=${work}/packager")
    run("${CONSUMERS_CMAKE}" --install "${work}/keel/build" --prefix "${work}/installed")
    file(REMOVE_RECURSE "${work}/keel")
    file(RENAME "${work}/installed" "${work}/prefix")
    if(NOT EXISTS "${work}/prefix/share/keel/keel_printers.py")
        message(FATAL_ERROR "the GDB printers were not installed")
    endif()
elseif(ROUTE STREQUAL "single_header")
    run("${CMAKE_COMMAND}" "-DFOLDER=${work}/consumer" -P "${KEEL_FOLDER}/tools/single_header.cmake")
elseif(ROUTE MATCHES "^(conan|vcpkg)$")
    # Each of these packages keel, and sets `search_options` to what its users give CMake.
    file(COPY "${KEEL_FOLDER}/packaging" DESTINATION "${work}/keel")
    include("${CMAKE_CURRENT_LIST_DIR}/managers/${ROUTE}.cmake")
    file(REMOVE_RECURSE "${work}/keel")
    set(ROUTE find_package)
endif()

if(PFR_FOLDER)
    file(COPY "${PFR_FOLDER}/boost/pfr" "${PFR_FOLDER}/boost/pfr.hpp"
        DESTINATION "${work}/prefix/include/boost")
    set(expect_pfr 1)
else()
    file(WRITE "${work}/prefix/include/boost/pfr.hpp" "#error a Boost older than 1.84\n")
    file(WRITE "${work}/prefix/include/boost/pfr/core.hpp" "#error a Boost older than 1.84\n")
    set(expect_pfr 0)
endif()

# The consumer only checks that each part's target brings its header, and links none of these. The
# versions of Lua and Dear ImGui that come first in a search must be passed over.
file(WRITE "${work}/prefix/include/lua5.4/lua.h" "#define LUA_VERSION_NUM 503\n")
file(WRITE "${work}/prefix/include/imgui/imgui.h" "#define IMGUI_VERSION_NUM 18600\n")
foreach(library IN ITEMS zstd lua imgui)
    file(WRITE "${work}/prefix/lib/lib${library}.a" "!<arch>\n")
endforeach()
if(WITH_PARTS)
    file(WRITE "${work}/prefix/include/rapidjson/reader.h" "#define HAS_CONSUMERS_COPY\n")
    file(WRITE "${work}/prefix/include/zstd.h" "#define HAS_CONSUMERS_COPY\n")
    file(WRITE "${work}/prefix/include/glm/glm.hpp" "#define HAS_CONSUMERS_COPY\n")
    file(WRITE "${work}/prefix/include/lua/lua.h"
        "#define LUA_VERSION_NUM\t\t504\n#define HAS_CONSUMERS_COPY\n")
    file(WRITE "${work}/prefix/include/imgui.h"
        "#define IMGUI_VERSION_NUM   19090\n#define HAS_CONSUMERS_COPY\n")
endif()

run("${CONSUMERS_CMAKE}" -S "${work}/consumer" -B "${work}/build" ${toolchain} ${search_options}
    "-DROUTE=${ROUTE}" "-DEXPECT_PFR=${expect_pfr}" "-DEXPECT_PARTS=${WITH_PARTS}"
    "-DIS_LIGHT=${IS_LIGHT}" ${OPTIONS} -Werror=dev --no-warn-unused-cli)
run("${CONSUMERS_CMAKE}" --build "${work}/build" --target run)

if(CONSUMER STREQUAL "compiled")
    run_and_fail(keel_files_disagree_on_ "${CONSUMERS_CMAKE}" --build "${work}/build" --target other_mode)
else()
    run("${CONSUMERS_CMAKE}" --build "${work}/build")
    file(GLOB_RECURSE libraries "${work}/build/*keel_compiled*.*")
    list(FILTER libraries INCLUDE REGEX "\\.(a|lib)$")
    if(libraries)
        message(FATAL_ERROR "keel's library was built, although nothing links it")
    endif()
endif()

if(CONSUMER STREQUAL "single_header")
    run_and_fail(KEEL_IMPLEMENTATION_in_exactly_one_file
        "${CONSUMERS_CMAKE}" --build "${work}/build" --target without_bodies)
elseif(CONSUMER STREQUAL "consumer" AND NOT ROUTE STREQUAL "single_header" AND NOT WITH_PARTS)
    run_and_fail("keel::json needs RapidJSON.*rapidjson-dev"
        "${CONSUMERS_CMAKE}" "${work}/build" "-UKEEL_*_INCLUDE_DIR" -DMISSING_PART=keel::json)
endif()

file(REMOVE_RECURSE "${work}")
