# keel diff and keel merge on files in memory. tests/command runs the program itself, and git.

if(NOT TARGET keel_merging OR KEEL_SHARED)
    message(STATUS "keel: skipping tests/merge, which needs KEEL_BUILD_TOOL and a static library")
    return()
endif()

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
keel_add_catch_test(merge ${sources})
target_link_libraries(keel_test_merge PRIVATE keel_merging)
# The files share one catalog and most of their headers.
set_target_properties(keel_test_merge PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0
    UNITY_BUILD_CODE_BEFORE_INCLUDE "// NOLINTNEXTLINE(bugprone-suspicious-include)")
