# Gives keel the Boost.PFR that the machine has, if any. This file is installed with the package, so
# the search runs on the consumer's machine. It downloads nothing, and needs parts.cmake.

cmake_policy(VERSION 3.22...3.25)

# What a project's own target may be called, for keel_find_own_target.
set_property(GLOBAL PROPERTY keel_pfr_TARGETS Boost::pfr)

# Sets KEEL_PFR_INCLUDE_DIR. It looks for a header, not a package: some Boost packages have no CMake
# config file, and core_name.hpp is new in 1.84, the oldest release that keel can use.
function(keel_find_pfr)
    keel_find_header(KEEL_PFR_INCLUDE_DIR boost/pfr/core_name.hpp FOLDERS include
        NAMED_BY Boost_INCLUDE_DIRS Boost_ROOT BOOST_ROOT OPTIONS HINTS ENV Boost_ROOT ENV BOOST_ROOT)
endfunction()

# BUILD_INTERFACE keeps this machine's paths out of the installed package.
function(keel_use_pfr target)
    keel_find_own_target(pfr library)
    if(library)
        target_link_libraries(${target} INTERFACE "$<BUILD_INTERFACE:${library}>")
        return()
    endif()
    keel_find_pfr()
    if(KEEL_PFR_INCLUDE_DIR)
        target_include_directories(${target} SYSTEM INTERFACE
            "$<BUILD_INTERFACE:${KEEL_PFR_INCLUDE_DIR}>")
    elseif(NOT keel_FIND_QUIETLY AND NOT keel_IS_TOP_LEVEL) # installing keel needs no Boost
        message(STATUS "keel: Boost.PFR 1.84 or later was not found, so plain structs need a "
            "describe function or C++26 reflection. If you have it, set Boost_ROOT")
    endif()
endfunction()
