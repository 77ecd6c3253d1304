# Building this is the test: each header compiles as the only include of a file.

set(sources "")
foreach(header IN LISTS keel_headers)
    set(source "${CMAKE_CURRENT_BINARY_DIR}/${header}.cpp")
    file(CONFIGURE OUTPUT "${source}" CONTENT "#include <${header}>\n")
    list(APPEND sources "${source}")
endforeach()

add_library(keel_each_header_alone OBJECT ${sources})
target_link_libraries(keel_each_header_alone PRIVATE keel_development)
