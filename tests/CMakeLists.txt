set(KEEL_TEST_SUITES
    layers signal/model threads plugins hierarchies portable crashes command compile_errors headers
    docs debugging packaging
    CACHE STRING "The parts of the test suite to build and run")

include("${PROJECT_SOURCE_DIR}/cmake/join_tests.cmake")

# Either of these alone needs no Catch2, which cmake/dependencies.cmake then leaves out.
if(KEEL_TEST_SUITES MATCHES "^(portable|fuzz)$")
    add_subdirectory(${KEEL_TEST_SUITES})
    return()
endif()

# For the tests that need little of keel, Catch2's and the standard library's headers are parsed once.
file(CONFIGURE OUTPUT precompiled.cpp CONTENT "")
add_library(keel_precompiled OBJECT "${CMAKE_CURRENT_BINARY_DIR}/precompiled.cpp")
target_link_libraries(keel_precompiled PRIVATE keel_development Catch2::Catch2 Threads::Threads)
target_precompile_headers(keel_precompiled PRIVATE <catch2/catch_test_macros.hpp>
    <algorithm> <array> <atomic> <filesystem> <functional> <map> <memory> <optional> <set> <span>
    <string> <tuple> <unordered_map> <unordered_set> <variant> <vector>)
set_target_properties(keel_precompiled PROPERTIES EXCLUDE_FROM_ALL ON)

# Builds the Catch2 program keel_test_<name> from the sources that follow, as the test <name>.
function(keel_add_catch_test name)
    add_executable(keel_test_${name} ${ARGN})
    target_include_directories(keel_test_${name} PRIVATE "${PROJECT_SOURCE_DIR}/tests")
    target_link_libraries(keel_test_${name} PRIVATE
        keel_development Catch2::Catch2WithMain Threads::Threads)
    add_test(NAME ${name} COMMAND keel_test_${name})
endfunction()

# The same for all the sources of tests/<folder>, with a precompiled header.
function(keel_add_test_folder folder)
    file(GLOB sources CONFIGURE_DEPENDS "${folder}/*.cpp")
    if(NOT TARGET glm::glm)
        list(FILTER sources EXCLUDE REGEX "/glm\\.cpp$")
    endif()
    keel_join_tests(${folder} sources)
    if(sources)
        keel_add_catch_test(${folder} ${sources})
        target_link_libraries(keel_test_${folder} PRIVATE $<TARGET_NAME_IF_EXISTS:glm::glm>)
        if(folder MATCHES "^(core|signal|object|reflect|format)$" OR NOT KEEL_PREBUILD)
            target_precompile_headers(keel_test_${folder} REUSE_FROM keel_precompiled)
        else()
            keel_use_all(keel_test_${folder})
        endif()
    endif()
endfunction()

foreach(suite IN LISTS KEEL_TEST_SUITES)
    if(suite STREQUAL "layers")
        foreach(layer IN LISTS keel_layers)
            keel_add_test_folder(${layer})
        endforeach()
        add_subdirectory(engine/link_order)
    elseif(suite STREQUAL "threads" OR suite IN_LIST keel_layers)
        keel_add_test_folder(${suite})
    else()
        add_subdirectory(${suite})
    endif()
endforeach()
