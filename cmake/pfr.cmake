# Gives keel the Boost.PFR that the machine has, if any. This file is installed with the package, so
# the search runs on the consumer's machine. It downloads nothing.

# Sets KEEL_PFR_INCLUDE_DIR. It looks for a header, not a package: some Boost packages have no CMake
# config file, and core_name.hpp is new in 1.84, the oldest release that keel can use.
function(keel_find_pfr)
    find_path(KEEL_PFR_INCLUDE_DIR boost/pfr/core_name.hpp
        HINTS ${Boost_INCLUDE_DIRS} ${Boost_ROOT} ${BOOST_ROOT} ENV Boost_ROOT ENV BOOST_ROOT
        PATH_SUFFIXES include
        DOC "The folder that holds boost/pfr/core_name.hpp")
endfunction()

# BUILD_INTERFACE keeps this machine's paths out of the installed package.
function(keel_use_pfr target)
    if(TARGET Boost::pfr)
        target_link_libraries(${target} INTERFACE "$<BUILD_INTERFACE:Boost::pfr>")
        return()
    endif()
    keel_find_pfr()
    if(KEEL_PFR_INCLUDE_DIR)
        target_include_directories(${target} SYSTEM INTERFACE
            "$<BUILD_INTERFACE:${KEEL_PFR_INCLUDE_DIR}>")
    endif()
endfunction()
