# A program without Catch2, which every target builds and runs. A new source joins it by itself.
# The sources are compiled as one, so that header-only keel is compiled once.

set(KEEL_PORTABLE_MODES compiled header_only CACHE STRING "The modes to build tests/portable in")
set(KEEL_PORTABLE_OPTIONS "" CACHE STRING "Compiler options for tests/portable alone")

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
list(TRANSFORM sources REPLACE ".+" "#include \"\\0\" // NOLINT(bugprone-suspicious-include)\n")
list(JOIN sources "" includes)
file(CONFIGURE OUTPUT all.cpp CONTENT "@includes@" @ONLY)

function(keel_add_portable_test name library)
    add_executable(keel_test_${name} "${CMAKE_CURRENT_BINARY_DIR}/all.cpp")
    target_include_directories(keel_test_${name} PRIVATE "${PROJECT_SOURCE_DIR}/tests")
    target_link_libraries(keel_test_${name} PRIVATE ${library})
    target_compile_options(keel_test_${name} PRIVATE ${KEEL_PORTABLE_OPTIONS})
    target_compile_definitions(keel_test_${name} PRIVATE
        GOLDEN_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}/golden"
        SCRATCH_FOLDER="${CMAKE_CURRENT_BINARY_DIR}/${name}_scratch")
    if(MSVC)
        # Facets must work even where the compiler adds no vtordisp field by itself.
        target_compile_options(keel_test_${name} PRIVATE /vd0)
    elseif(EMSCRIPTEN)
        target_link_libraries(keel_test_${name} PRIVATE nodefs.js)
    endif()
    add_test(NAME ${name} COMMAND keel_test_${name})
    # Two programs must not both set up Wine's folder.
    set_tests_properties(${name} PROPERTIES RESOURCE_LOCK emulator)
endfunction()

if("compiled" IN_LIST KEEL_PORTABLE_MODES)
    keel_add_portable_test(portable keel_development)
    # Where the build has these libraries, the golden files that need them are checked too.
    if(needs_every_part)
        target_compile_definitions(keel_test_portable PRIVATE HAS_JSON_AND_ZSTD)
        if(TARGET glm::glm)
            target_compile_definitions(keel_test_portable PRIVATE HAS_GLM)
            target_link_libraries(keel_test_portable PRIVATE glm::glm)
        endif()
    endif()
endif()
if("header_only" IN_LIST KEEL_PORTABLE_MODES)
    keel_add_portable_test(portable_header_only keel_header_only)
    # clang-tidy checks a file once for each command that compiles it.
    set_target_properties(keel_test_portable_header_only PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
endif()
