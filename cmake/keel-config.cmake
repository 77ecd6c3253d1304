# What find_package(keel) reads.

if(NOT TARGET keel::keel)
    include("${CMAKE_CURRENT_LIST_DIR}/keel-targets.cmake")
    include("${CMAKE_CURRENT_LIST_DIR}/pfr.cmake")
    keel_use_pfr(keel::keel)
endif()
