# Everything that keel's own tests, examples, benchmarks and program depend on. A project that
# consumes only the library never reads this file.
#
# A required package comes from the machine, else from conda-forge if micromamba is on the PATH,
# else from its repository at a pinned tag. An optional package comes from the machine or not at
# all, except that EnTT, which Debian 12 lacks, may come from conda-forge. Ask for an optional one
# with if(TARGET ...).

include(FetchContent)

set(KEEL_DOWNLOAD_DIR "${PROJECT_BINARY_DIR}/downloads" CACHE PATH
    "Where conda-forge packages go; several build folders can share it")
find_program(KEEL_MICROMAMBA micromamba)

# Installs one package in a prefix of its own, once, and names that prefix in `prefix_variable`.
# Alone and without its dependencies, it brings no other headers and no second libstdc++.
function(keel_conda_install package prefix_variable)
    string(REPLACE "=" "-" folder "${package}")
    set(prefix "${KEEL_DOWNLOAD_DIR}/${folder}")
    file(LOCK "${KEEL_DOWNLOAD_DIR}" DIRECTORY GUARD FUNCTION)
    if(NOT EXISTS "${prefix}/complete")
        message(STATUS "keel: installing ${package} from conda-forge")
        execute_process(
            COMMAND "${KEEL_MICROMAMBA}" create --yes --quiet --no-deps --prefix "${prefix}"
                    --override-channels --channel conda-forge "${package}"
            COMMAND_ERROR_IS_FATAL ANY)
        file(TOUCH "${prefix}/complete")
    endif()
    set(${prefix_variable} "${prefix}" PARENT_SCOPE)
endfunction()

# Provides `target`, whose namespace is its package's name. The machine's copy will do from version
# `oldest` on. One that is downloaded has version `pinned`.
function(keel_require target oldest conda_name pinned repository)
    string(REGEX REPLACE "::.*" "" package "${target}")
    if(NOT TARGET ${target})
        find_package(${package} ${oldest} QUIET)
    endif()
    if(TARGET ${target})
        return()
    elseif(KEEL_MICROMAMBA)
        keel_conda_install(${conda_name}=${pinned} prefix)
        find_package(${package} ${oldest} REQUIRED
            PATHS "${prefix}" "${prefix}/Library" NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH)
    else()
        FetchContent_Declare(${package} GIT_REPOSITORY ${repository}
            GIT_TAG v${pinned} GIT_SHALLOW ON SYSTEM)
        FetchContent_MakeAvailable(${package})
    endif()
endfunction()

# Required, but not by the program: Boost.PFR, as KEEL_PFR_INCLUDE_DIR.
keel_find_pfr()
if(keel_is_developed AND NOT KEEL_PFR_INCLUDE_DIR)
    if(KEEL_MICROMAMBA)
        keel_conda_install(libboost-headers pfr_prefix)
    else()
        # SOURCE_SUBDIR names a folder with no CMakeLists.txt, since only the headers are wanted.
        FetchContent_Declare(pfr GIT_REPOSITORY https://github.com/boostorg/pfr.git
            GIT_TAG boost-1.88.0 GIT_SHALLOW ON SOURCE_SUBDIR include)
        FetchContent_MakeAvailable(pfr)
        set(pfr_prefix "${pfr_SOURCE_DIR}")
    endif()
    find_path(KEEL_PFR_INCLUDE_DIR boost/pfr/core_name.hpp
        PATHS "${pfr_prefix}" PATH_SUFFIXES include Library/include
        NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH REQUIRED)
endif()

# The suites that other targets run need no Catch2, RapidJSON or libzstd, and fuzz needs no Catch2.
set(other_suites "${KEEL_TEST_SUITES}")
list(FILTER other_suites EXCLUDE REGEX "^(portable|modes|plugins/.+)$")
set(tests_need_libraries OFF)
if(KEEL_BUILD_TESTS AND (other_suites OR NOT DEFINED KEEL_TEST_SUITES))
    set(tests_need_libraries ON)
endif()

if(tests_need_libraries AND NOT KEEL_TEST_SUITES STREQUAL "fuzz")
    # conda-forge's later builds need a newer libstdc++ than GCC 12's.
    keel_require(Catch2::Catch2WithMain 3 catch2 3.5.4 https://github.com/catchorg/Catch2.git)
endif()

set(needs_adapters OFF)
if(KEEL_BUILD_TOOL OR KEEL_BUILD_BENCHMARKS OR tests_need_libraries)
    set(needs_adapters ON)
endif()

if(needs_adapters OR KEEL_BUILD_EXAMPLES)
    keel_rapidjson_target(rapidjson_target)
    if(NOT rapidjson_target)
        keel_find_rapidjson()
    endif()
    if(NOT rapidjson_target AND NOT KEEL_RAPIDJSON_INCLUDE_DIR)
        if(KEEL_MICROMAMBA)
            keel_conda_install(rapidjson=1.1.0.post20250205 rapidjson_prefix)
        else()
            FetchContent_Declare(rapidjson GIT_REPOSITORY https://github.com/Tencent/rapidjson.git
                GIT_TAG v1.1.0 GIT_SHALLOW ON GIT_SUBMODULES "" SOURCE_SUBDIR include)
            FetchContent_MakeAvailable(rapidjson)
            set(rapidjson_prefix "${rapidjson_SOURCE_DIR}")
        endif()
        keel_find_rapidjson(PATHS "${rapidjson_prefix}" PATH_SUFFIXES include Library/include
            NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH REQUIRED)
    endif()
endif()

if(needs_adapters)
    keel_zstd_target(zstd_target)
    if(NOT zstd_target)
        keel_find_zstd()
    endif()
    if(zstd_target OR (KEEL_ZSTD_INCLUDE_DIR AND KEEL_ZSTD_LIBRARY))
        # The project or the machine has it.
    elseif(KEEL_MICROMAMBA)
        # The static library, so that an installed program needs nothing from the build folder.
        keel_conda_install(zstd=1.5.7 zstd_headers)
        keel_conda_install(zstd-static=1.5.7 zstd_archive)
        unset(KEEL_ZSTD_INCLUDE_DIR CACHE)
        unset(KEEL_ZSTD_LIBRARY CACHE)
        keel_find_zstd(PATHS "${zstd_archive}" "${zstd_headers}"
            PATH_SUFFIXES include lib Library/include Library/lib
            NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH REQUIRED)
    else()
        foreach(part IN ITEMS PROGRAMS SHARED TESTS)
            set(ZSTD_BUILD_${part} OFF CACHE BOOL "")
        endforeach()
        FetchContent_Declare(zstd GIT_REPOSITORY https://github.com/facebook/zstd.git
            GIT_TAG v1.5.7 GIT_SHALLOW ON SOURCE_SUBDIR build/cmake SYSTEM)
        FetchContent_MakeAvailable(zstd)
    endif()
endif()

if(KEEL_BUILD_TOOL OR KEEL_BUILD_EXAMPLES)
    set(oldest_cli11 2.1)
    if(WIN32)
        set(oldest_cli11 2.4) # for Unicode arguments
    endif()
    keel_require(CLI11::CLI11 ${oldest_cli11} cli11 2.6.2 https://github.com/CLIUtils/CLI11.git)
endif()

find_package(Threads REQUIRED) # Threads::Threads
if(keel_is_developed)
    find_package(glm QUIET)      # glm::glm
    find_package(TinyGLTF QUIET) # TinyGLTF::TinyGLTF
endif()

# Defines `target` for a header-only use of a library, if find_path(<arguments>) finds it.
function(keel_find_headers target)
    string(TOUPPER "${target}_INCLUDE_DIR" folder)
    find_path(${folder} ${ARGN})
    if(${folder})
        add_library(${target} INTERFACE IMPORTED)
        target_include_directories(${target} INTERFACE "${${folder}}")
    endif()
endfunction()

if(KEEL_BUILD_BENCHMARKS)
    find_package(benchmark REQUIRED) # benchmark::benchmark

    # The peers that keel is measured against.
    find_package(cereal QUIET) # cereal::cereal
    find_package(rttr QUIET)   # RTTR::Core
    keel_find_headers(keel_peer_boost boost/intrusive_ptr.hpp HINTS "${KEEL_PFR_INCLUDE_DIR}")
    keel_find_headers(keel_peer_llvm llvm/Support/Casting.h PATH_SUFFIXES llvm-14)

    find_program(KEEL_FLATC flatc)
    if(KEEL_FLATC)
        keel_find_headers(keel_peer_flatbuffers flatbuffers/flatbuffers.h)
    endif()

    keel_find_headers(keel_peer_entt entt/signal/sigh.hpp)
    if(NOT TARGET keel_peer_entt AND KEEL_MICROMAMBA)
        keel_conda_install(entt=3.16.0 entt_prefix)
        keel_find_headers(keel_peer_entt entt/signal/sigh.hpp
            PATHS "${entt_prefix}" PATH_SUFFIXES include Library/include NO_DEFAULT_PATH)
    endif()

    find_package(PkgConfig QUIET)
    if(PKG_CONFIG_FOUND)
        pkg_check_modules(keel_peer_sigc QUIET IMPORTED_TARGET sigc++-3.0)
        pkg_check_modules(keel_peer_physfs QUIET IMPORTED_TARGET physfs)
    endif()
endif()
