# Each test builds and runs a project as a user would, outside this tree: consumer/ is header-only,
# and compiled/ and single_header/ are in compiled mode.

function(keel_add_consumer_test name route pfr_folder)
    add_test(NAME packaging/${name}
        COMMAND "${CMAKE_COMMAND}" "-DROUTE=${route}" "-DPFR_FOLDER=${pfr_folder}" ${ARGN}
                "-DKEEL_FOLDER=${PROJECT_SOURCE_DIR}" "-DCOMPILER=${CMAKE_CXX_COMPILER}"
                "-DGENERATOR=${CMAKE_GENERATOR}" -P "${CMAKE_CURRENT_SOURCE_DIR}/consume.cmake")
    set_tests_properties(packaging/${name} PROPERTIES ENVIRONMENT "CXXFLAGS=${keel_quick_flags}")
endfunction()

foreach(route IN ITEMS find_package add_subdirectory fetch_content)
    keel_add_consumer_test(${route}_with_everything ${route} "${KEEL_PFR_INCLUDE_DIR}"
        -DWITH_PARTS=ON)
    keel_add_consumer_test(${route}_without_pfr ${route} "")
endforeach()
keel_add_consumer_test(single_header single_header "")

# The tests of compiled mode use the real libraries of the optional parts, and GCC's flags.
if(NOT LINUX OR NOT KEEL_RAPIDJSON_INCLUDE_DIR OR NOT KEEL_ZSTD_LIBRARY OR NOT KEEL_LUA_LIBRARY
   OR NOT KEEL_IMGUI_LIBRARY)
    message(STATUS "keel: skipping the packaging tests of compiled mode, "
        "which need Linux and installed copies of RapidJSON, libzstd, Lua and Dear ImGui")
    return()
endif()
set(libraries "")
foreach(variable IN ITEMS KEEL_RAPIDJSON_INCLUDE_DIR KEEL_ZSTD_INCLUDE_DIR KEEL_ZSTD_LIBRARY
        KEEL_LUA_INCLUDE_DIR KEEL_LUA_LIBRARY KEEL_IMGUI_INCLUDE_DIR KEEL_IMGUI_LIBRARY)
    list(APPEND libraries "-D${variable}=${${variable}}")
endforeach()

# The arguments that follow are cache variables for the project in `folder`. A unity build compiles
# keel's library in under half the time.
function(keel_add_compiled_test name route folder)
    list(JOIN ARGN "$<SEMICOLON>" options)
    keel_add_consumer_test(${name} ${route} "" -DCONSUMER=${folder} "-DOPTIONS=${options}")
    set_tests_properties(packaging/${name} PROPERTIES COST 50) # the longest tests start first
endfunction()

set(unity -DCMAKE_UNITY_BUILD=ON -DCMAKE_UNITY_BUILD_BATCH_SIZE=0)
keel_add_compiled_test(find_package_compiled find_package compiled
    ${unity} ${libraries} -DWITH_EXTENSIONS=ON)
keel_add_compiled_test(add_subdirectory_shared add_subdirectory compiled
    ${unity} ${libraries} -DWITH_EXTENSIONS=ON -DKEEL_SHARED=ON -DKEEL_INSTALL=ON)
keel_add_compiled_test(fetch_content_compiled fetch_content compiled
    ${unity} -DCMAKE_CXX_STANDARD=23)
keel_add_compiled_test(single_header_compiled single_header single_header ${libraries})
