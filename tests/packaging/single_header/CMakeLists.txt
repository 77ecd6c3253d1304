# The single headers in compiled mode. keel/ is beside this file.

cmake_minimum_required(VERSION 3.22)
project(consumer LANGUAGES CXX)

add_executable(consumer main.cpp bodies.cpp text_bodies.cpp adapter_bodies.cpp)
target_compile_features(consumer PRIVATE cxx_std_20)
target_compile_definitions(consumer PRIVATE KEEL_COMPILED)
target_include_directories(consumer PRIVATE . "${KEEL_RAPIDJSON_INCLUDE_DIR}"
    "${KEEL_ZSTD_INCLUDE_DIR}" "${KEEL_LUA_INCLUDE_DIR}" "${KEEL_IMGUI_INCLUDE_DIR}")
target_link_libraries(consumer PRIVATE
    "${KEEL_ZSTD_LIBRARY}" "${KEEL_LUA_LIBRARY}" "${KEEL_IMGUI_LIBRARY}")

# So every source has included keel.hpp before its first line.
target_precompile_headers(consumer PRIVATE <keel/keel.hpp>)

add_custom_target(run COMMAND consumer)

# This one must fail to link.
add_executable(without_bodies EXCLUDE_FROM_ALL without_bodies.cpp)
target_compile_features(without_bodies PRIVATE cxx_std_20)
target_compile_definitions(without_bodies PRIVATE KEEL_COMPILED)
target_include_directories(without_bodies PRIVATE .)
