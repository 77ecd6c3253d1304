# Building this is the test: in both modes, each .hpp and .ipp compiles with nothing before it but
# what it includes itself.
#
# If C includes B and B includes A, however indirectly, one file that includes A, B and C in that
# order checks all three. So the files are dealt into such chains, which takes far fewer sources.

include("${PROJECT_SOURCE_DIR}/cmake/include_graph.cmake")
keel_read_includes("${PROJECT_SOURCE_DIR}/include")

# The files that bring in the most come first.
set(remaining "")
foreach(file IN LISTS keel_files)
    set_property(DIRECTORY APPEND PROPERTY
        CMAKE_CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/include/${file}")
    set(reached "")
    keel_reach(${file})
    set(reach_of_${file} ${reached})
    list(LENGTH reached count)
    list(APPEND remaining "${count} ${file}")
endforeach()
list(SORT remaining COMPARE NATURAL ORDER DESCENDING)
list(TRANSFORM remaining REPLACE "^[0-9]+ " "")

# Templates are instantiated at the end of a source, so a header that users include,
# keel/<name>.hpp, always ends its chain.
set(sources "")
while(remaining)
    list(POP_FRONT remaining last)
    set(chain "#include <${last}>\n")
    set(first ${last})
    foreach(file IN LISTS remaining)
        if(file IN_LIST reach_of_${first} AND file MATCHES "^keel/.+/")
            string(PREPEND chain "#include <${file}>\n")
            set(first ${file})
            list(REMOVE_ITEM remaining ${file})
        endif()
    endforeach()
    file(CONFIGURE OUTPUT ${last}.cpp CONTENT "@chain@" @ONLY)
    list(APPEND sources "${CMAKE_CURRENT_BINARY_DIR}/${last}.cpp")
endwhile()

add_library(keel_each_file_alone_compiled OBJECT ${sources})
target_link_libraries(keel_each_file_alone_compiled PRIVATE keel_header_only keel::lua keel::imgui)
target_compile_definitions(keel_each_file_alone_compiled PRIVATE KEEL_COMPILED)

add_library(keel_each_file_alone_header_only OBJECT ${sources})
target_link_libraries(keel_each_file_alone_header_only PRIVATE keel_header_only keel::lua keel::imgui)
