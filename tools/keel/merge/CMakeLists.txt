# The work of keel diff and keel merge. It is a library so that tests can call it.

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(keel_merging STATIC EXCLUDE_FROM_ALL ${sources})
# Most of the time would go into parsing keel's headers for each file.
set_target_properties(keel_merging PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0
    UNITY_BUILD_CODE_BEFORE_INCLUDE "// NOLINTNEXTLINE(bugprone-suspicious-include)")
target_include_directories(keel_merging INTERFACE "${CMAKE_CURRENT_SOURCE_DIR}/..")
keel_set_up_tool(keel_merging)
