# Points keel_development at a single header made from the current sources. Each other header name
# forwards to it, so the same programs build unchanged.

set(single_folder "${PROJECT_BINARY_DIR}/single_include")
set(single_header "${single_folder}/keel/keel.hpp")
set(generator "${PROJECT_SOURCE_DIR}/tools/single_header.cmake")

foreach(header IN LISTS keel_headers)
    if(NOT header STREQUAL "keel/keel.hpp")
        file(CONFIGURE OUTPUT "${single_folder}/${header}" CONTENT "#include <keel/keel.hpp>\n")
    endif()
endforeach()

list(TRANSFORM keel_headers PREPEND "${PROJECT_SOURCE_DIR}/include/" OUTPUT_VARIABLE header_files)
add_custom_command(OUTPUT "${single_header}"
    COMMAND "${CMAKE_COMMAND}" "-DOUTPUT=${single_header}" -P "${generator}"
    DEPENDS "${generator}" ${header_files}
    VERBATIM)
add_custom_target(keel_single_header ALL DEPENDS "${single_header}")

# A target's own include folders come before those of the targets it links.
target_include_directories(keel_development INTERFACE "${single_folder}")
add_dependencies(keel_development keel_single_header)
