# What find_package(keel) reads.

if(NOT TARGET keel::keel)
    include("${CMAKE_CURRENT_LIST_DIR}/keel-targets.cmake")
    include("${CMAKE_CURRENT_LIST_DIR}/pfr.cmake")
    keel_use_pfr(keel::keel)
endif()

include("${CMAKE_CURRENT_LIST_DIR}/compiled.cmake")
get_target_property(keel_include_folders keel::keel INTERFACE_INCLUDE_DIRECTORIES)
list(GET keel_include_folders 0 keel_header_folder)
keel_define_compiled("${keel_header_folder}" "${CMAKE_CURRENT_SOURCE_DIR}")

# The machine is searched only for a component that is asked for.
get_property(keel_parts GLOBAL PROPERTY keel_parts)
set(keel_components "")
foreach(keel_component IN LISTS keel_parts)
    if(keel_component IN_LIST keel_FIND_COMPONENTS)
        keel_define_part(${keel_component} SEARCH)
    else()
        keel_define_part(${keel_component})
    endif()
    set(keel_${keel_component}_FOUND FALSE)
    if(TARGET keel::${keel_component})
        set(keel_${keel_component}_FOUND TRUE)
    endif()
    get_property(keel_needs GLOBAL PROPERTY keel_${keel_component}_NEEDS)
    string(APPEND keel_components "\n  ${keel_component}, which needs ${keel_needs}")
endforeach()

foreach(keel_component IN LISTS keel_FIND_COMPONENTS)
    if(keel_FIND_REQUIRED_${keel_component} AND NOT keel_${keel_component}_FOUND)
        set(keel_FOUND FALSE)
        set(keel_NOT_FOUND_MESSAGE
            "keel: the component ${keel_component} is missing. There are:${keel_components}")
    endif()
endforeach()
