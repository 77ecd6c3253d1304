# Each source here is a whole program, keel_<name>, and a test that it runs without failing.

set(arguments_of_scene_services scene_services.html "title font")
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
if(NOT UNIX)
    list(FILTER sources EXCLUDE REGEX "/two_processes\\.cpp$") # it uses fork
endif()
foreach(source IN LISTS sources)
    cmake_path(GET source STEM name)
    add_executable(keel_${name} "${source}")
    if(name STREQUAL "cache_trace" AND NOT MSVC)
        # The traces have two million requests, which only an optimised build replays in seconds.
        # It is header-only so that the cache is optimised too.
        target_compile_options(keel_${name} PRIVATE -O2)
        target_link_libraries(keel_${name} PRIVATE keel_header_only)
    else()
        target_link_libraries(keel_${name} PRIVATE keel_development)
    endif()
    add_test(NAME examples/${name} COMMAND keel_${name} ${arguments_of_${name}})
endforeach()

add_test(NAME examples/hit_ratios
    COMMAND "${CMAKE_COMMAND}" "-DPROGRAM=$<TARGET_FILE:keel_cache_trace>"
        "-DTRACES=${KEEL_DATA_DIR}/traces" -P "${CMAKE_CURRENT_SOURCE_DIR}/hit_ratios.cmake")
set_tests_properties(examples/hit_ratios PROPERTIES SKIP_REGULAR_EXPRESSION "keel: skipping")

add_custom_target(keel_run_demo COMMAND keel_demo USES_TERMINAL)

add_subdirectory(flow)
if(TARGET TinyGLTF::TinyGLTF)
    add_subdirectory(gltf)
endif()
