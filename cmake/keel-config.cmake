# What find_package(keel) reads.

cmake_policy(VERSION 3.22...3.25)

include(CMakeFindDependencyMacro)
include("${CMAKE_CURRENT_LIST_DIR}/compiled.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/pfr.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/windows.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/keel-packages.cmake")
get_property(keel_parts GLOBAL PROPERTY keel_parts)

# Elsewhere than in Conan, pfr::pfr may be the edition of PFR that has no namespace boost.
if(keel_package_of_pfr STREQUAL "pfr")
    set_property(GLOBAL APPEND PROPERTY keel_pfr_TARGETS pfr::pfr)
endif()

# The libraries that a package manager installed with keel, unless the project has its own.
foreach(keel_component IN LISTS keel_parts ITEMS pfr)
    keel_find_own_target(${keel_component} keel_own_target)
    if(keel_package_of_${keel_component} AND NOT keel_own_target)
        find_dependency(${keel_package_of_${keel_component}} CONFIG)
    endif()
endforeach()

if(NOT TARGET keel::keel)
    include("${CMAKE_CURRENT_LIST_DIR}/keel-targets.cmake")
    keel_use_pfr(keel::keel)
    keel_use_windows_options(keel::keel)
endif()

get_target_property(keel_include_folders keel::keel INTERFACE_INCLUDE_DIRECTORIES)
list(GET keel_include_folders 0 keel_header_folder)
keel_define_compiled("${keel_header_folder}" "${CMAKE_CURRENT_SOURCE_DIR}")

# The machine is searched only for a part that is asked for, or that a target goes on to link.
set(keel_keel_FOUND TRUE)
set(keel_compiled_FOUND TRUE)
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
endforeach()

foreach(keel_component IN LISTS keel_FIND_COMPONENTS)
    if(keel_FIND_REQUIRED_${keel_component} AND NOT keel_${keel_component}_FOUND)
        set(keel_FOUND FALSE)
        if(keel_component IN_LIST keel_parts)
            keel_explain_missing_part(${keel_component} keel_NOT_FOUND_MESSAGE)
        else()
            list(JOIN keel_parts ", " keel_components)
            set(keel_NOT_FOUND_MESSAGE "keel: there is no component ${keel_component}. \
The components are keel, compiled, ${keel_components}.")
        endif()
    endif()
endforeach()
