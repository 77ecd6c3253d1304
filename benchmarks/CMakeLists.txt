# One program holds every row. A new file in workloads/ joins it by itself.

option(KEEL_BENCHMARK_COMPILED "Run the benchmarks on keel::compiled, not header-only" OFF)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS harness/*.cpp workloads/*.cpp)
add_executable(keel_benchmarks ${sources})
target_include_directories(keel_benchmarks PRIVATE "${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(keel_benchmarks PRIVATE keel_header_only keel::lua benchmark::benchmark)
if(KEEL_BENCHMARK_COMPILED)
    target_link_libraries(keel_benchmarks PRIVATE keel::compiled)
endif()

# The rows of keel merge run the program.
if(TARGET keel_command AND UNIX)
    add_dependencies(keel_benchmarks keel_command)
    set_source_files_properties(workloads/scene/merge.cpp PROPERTIES
        COMPILE_DEFINITIONS "KEEL_COMMAND=\"$<TARGET_FILE:keel_command>\"")
endif()

# Links a peer and defines KEEL_PEER_<name>, if the peer is installed.
function(keel_use_peer name target)
    if(TARGET ${target})
        target_link_libraries(keel_benchmarks PRIVATE ${target})
        target_compile_definitions(keel_benchmarks PRIVATE KEEL_PEER_${name})
    endif()
endfunction()

keel_use_peer(BOOST keel_peer_boost)
keel_use_peer(CEREAL cereal::cereal)
keel_use_peer(ENTT keel_peer_entt)
keel_use_peer(FLATBUFFERS keel_peer_flatbuffers)
keel_use_peer(LLVM keel_peer_llvm)
keel_use_peer(PHYSFS PkgConfig::keel_peer_physfs)
keel_use_peer(SIGC PkgConfig::keel_peer_sigc)

# The header is generated while CMake configures, because the lint preset builds nothing.
if(TARGET keel_peer_flatbuffers)
    set(schema "${CMAKE_CURRENT_SOURCE_DIR}/workloads/scene/scene.fbs")
    set(generated "${CMAKE_CURRENT_BINARY_DIR}/flatbuffers")
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${schema}")
    execute_process(COMMAND "${KEEL_FLATC}" --cpp --gen-object-api -o "${generated}" "${schema}"
        COMMAND_ERROR_IS_FATAL ANY)
    target_include_directories(keel_benchmarks SYSTEM PRIVATE "${generated}")
endif()

# RapidJSON 1.1's DOM has a mistake in a member that is never used, which Clang 19 finds early.
if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
    set_source_files_properties(workloads/text/loading_by_hand.cpp PROPERTIES COMPILE_OPTIONS
        "-fdelayed-template-parsing;-Wno-delayed-template-parsing-in-cxx20")
endif()

# Clang rejects RTTR 0.9.6 as C++20, for a default argument that is a vector of an incomplete type.
if(TARGET RTTR::Core)
    include(CheckCXXSourceCompiles)
    set(CMAKE_REQUIRED_LIBRARIES RTTR::Core)
    check_cxx_source_compiles("#include <rttr/type>\nint main() {}" KEEL_RTTR_COMPILES)
    if(KEEL_RTTR_COMPILES)
        keel_use_peer(RTTR RTTR::Core)
    endif()
endif()

# The files that workloads/compile gives to the compiler.
set(folder "${CMAKE_CURRENT_BINARY_DIR}/compile")
foreach(header IN ITEMS signal object reflect catalog stream keel)
    file(CONFIGURE OUTPUT "${folder}/${header}.cpp" CONTENT "#include <keel/${header}.hpp>\n")
endforeach()
file(CONFIGURE OUTPUT "${folder}/standard.cpp"
    CONTENT "#include <memory>\n#include <string>\n#include <vector>\n")
include("${PROJECT_SOURCE_DIR}/cmake/extract_code.cmake")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/README.md")
keel_extract_code("${PROJECT_SOURCE_DIR}/README.md" code)
file(CONFIGURE OUTPUT "${folder}/readme.cpp" CONTENT "@code@" @ONLY)
set(cereal_folder "${folder}")
if(TARGET cereal::cereal)
    configure_file(workloads/compile/with_cereal.cpp.in "${folder}/cereal.cpp" COPYONLY)
    get_target_property(cereal_folder cereal::cereal INTERFACE_INCLUDE_DIRECTORIES)
    list(GET cereal_folder 0 cereal_folder)
endif()
if(EXISTS "${KEEL_DATA_DIR}/hierarchies/godot.tsv")
    include(workloads/compile/generate.cmake)
    keel_generate_engine("${KEEL_DATA_DIR}/hierarchies/godot.tsv" "${folder}")
endif()
file(CONFIGURE OUTPUT "${folder}/compiler.hpp" @ONLY CONTENT [[
#pragma once

inline constexpr const char* compiler = R"(@CMAKE_CXX_COMPILER@)";
inline constexpr const char* keel_folder = R"(@PROJECT_SOURCE_DIR@/include)";
inline constexpr const char* pfr_folder = R"(@KEEL_PFR_INCLUDE_DIR@)";
inline constexpr const char* cereal_folder = R"(@cereal_folder@)";
inline constexpr const char* source_folder = R"(@folder@/)";
]])
target_include_directories(keel_benchmarks PRIVATE "${folder}")

# The panel's rows are a program of their own, because Dear ImGui may bring its own C++ runtime.
file(GLOB harness CONFIGURE_DEPENDS harness/*.cpp)
add_executable(keel_imgui_benchmarks ${harness} imgui/frames.cpp)
target_include_directories(keel_imgui_benchmarks PRIVATE "${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(keel_imgui_benchmarks PRIVATE keel_header_only keel::imgui benchmark::benchmark)

# Each program draws the chart, and the last one's stays.
add_custom_target(keel_run_benchmarks COMMAND keel_imgui_benchmarks COMMAND keel_benchmarks USES_TERMINAL)
