# Joins keel.hpp and all that it includes into one header, and what each optional part, such as
# json.hpp, adds into one more.
#
#   cmake -P tools/single_header.cmake               writes them in single_include/keel
#   cmake -DFOLDER=DIR -P tools/single_header.cmake  writes them in DIR/keel
#   cmake -DCHECK=ON -P tools/single_header.cmake    fails if any is stale
#
# Each has three sections: declarations, the internal headers that only bodies need, and bodies. A
# file in compiled mode skips the last two. Each section has a guard of its own, so a file that has
# the declarations from a precompiled header can define KEEL_IMPLEMENTATION and include it again.
#
# C++ text is only ever held in quoted strings: a CMake list would mangle its ; [ ] and \.

cmake_minimum_required(VERSION 3.25)

cmake_path(GET CMAKE_CURRENT_LIST_DIR PARENT_PATH root)
if(NOT DEFINED FOLDER)
    set(FOLDER "${root}/single_include")
endif()
include("${root}/cmake/include_graph.cmake")
include("${root}/cmake/parts.cmake")
get_property(parts GLOBAL PROPERTY keel_parts)

file(READ "${root}/CMakeLists.txt" project)
string(REGEX MATCH "project\\(keel VERSION ([0-9.]+)" matched "${project}")
set(version "${CMAKE_MATCH_1}")

# Goes at the top of keel.hpp, since the linker reports functions in the order that it meets them.
set(implementation_check [=[

// If no file defines KEEL_IMPLEMENTATION, or two files do, the linker reports hundreds of functions.
// The name of this one comes first, and says what to do.
#if defined(__ELF__) && (defined(KEEL_COMPILED) || defined(KEEL_SHARED) || defined(KEEL_IMPLEMENTATION))
extern "C" [[gnu::visibility("default")]] void keel_define_KEEL_IMPLEMENTATION_in_exactly_one_file();
#if !defined(KEEL_IMPLEMENTATION) && !defined(KEEL_SINGLE_HEADER_NEEDS_BODIES)
#define KEEL_SINGLE_HEADER_NEEDS_BODIES
[[gnu::used]] static void keel_needs_bodies() {
    keel_define_KEEL_IMPLEMENTATION_in_exactly_one_file();
}
#elif defined(KEEL_IMPLEMENTATION) && !defined(KEEL_SINGLE_HEADER_BODIES)
void keel_define_KEEL_IMPLEMENTATION_in_exactly_one_file() {}
#endif
#endif
]=])

# Sets `variable` to those of the files that follow which belong in `part`, which may be keel.
function(select_files variable part)
    set(files ${ARGN})
    if(part STREQUAL "keel")
        list(JOIN parts "|" any_part)
        list(FILTER files EXCLUDE REGEX "^keel/(${any_part})[/.]")
    else()
        list(FILTER files INCLUDE REGEX "^keel/${part}[/.]")
    endif()
    set(${variable} "${files}" PARENT_SCOPE)
endfunction()

# Appends to `joined` the text of `files`, under the guard `guard` and the #if `condition`. Their
# includes of one another are left out, since each file comes after those that it includes.
function(append_section guard condition files)
    if(NOT files)
        return()
    endif()
    string(APPEND joined "\n#if !defined(${guard})${condition}\n#define ${guard}\n")
    foreach(file IN LISTS files)
        file(READ "${root}/include/${file}" text)
        string(REGEX REPLACE "\n#if KEEL_INCLUDE_BODIES\n#include <keel/[^\n]*\n#endif" ""
            text "\n${text}")
        string(REGEX REPLACE "\n(#pragma once|#include <keel/[^\n]*)" "" text "${text}")
        string(REGEX REPLACE "\n\n\n+" "\n\n" text "${text}")
        string(STRIP "${text}" text)
        string(APPEND joined "\n// ---- ${file}\n\n${text}\n")
    endforeach()
    string(APPEND joined "\n#endif // ${guard}\n")
    return(PROPAGATE joined)
endfunction()

# Sets `variable` to the end of an #if, which holds in header-only mode or with any of the macros
# that follow.
function(header_only_or variable)
    list(TRANSFORM ARGN REPLACE ".+" "defined(\\0)" OUTPUT_VARIABLE tests)
    list(JOIN tests " || " tests)
    set(${variable} " && \\\n    (!defined(KEEL_COMPILED) || ${tests})" PARENT_SCOPE)
endfunction()

function(write_or_check output text)
    set(current "")
    if(EXISTS "${output}")
        file(READ "${output}" current)
    endif()
    if(current STREQUAL text)
        return()
    elseif(CHECK)
        message(FATAL_ERROR "${output} is stale; run cmake -P tools/single_header.cmake")
    endif()
    file(WRITE "${output}" "${text}")
endfunction()

# Makes the single header keel/<part>.hpp.
function(generate part title)
    file(READ "${root}/LICENSE" license)
    set(joined "// ${title} Version ${version}.\n")
    string(APPEND joined "// tools/single_header.cmake generates it from include/keel.\n")
    string(APPEND joined "\n/*\n${license}*/\n")

    if(part STREQUAL "keel")
        set(name KEEL)
        header_only_or(wants_bodies KEEL_IMPLEMENTATION)
        header_only_or(wants_internals
            KEEL_IMPLEMENTATION KEEL_JSON_IMPLEMENTATION KEEL_ZSTD_IMPLEMENTATION)
        string(APPEND joined [[

#if defined(KEEL_SINGLE_HEADER) && defined(KEEL_IMPLEMENTATION) && !defined(KEEL_COMPILED)
#error "keel: this file has already included keel header-only; define KEEL_COMPILED for every file"
#endif
]] "${implementation_check}")
    else()
        string(TOUPPER "KEEL_${part}" name)
        header_only_or(wants_bodies KEEL_IMPLEMENTATION ${name}_IMPLEMENTATION)
        set(wants_internals "${wants_bodies}")
        string(APPEND joined "\n#include <keel/keel.hpp>\n")
    endif()

    select_files(files ${part} ${declarations})
    append_section(${name}_SINGLE_HEADER "" "${files}")
    select_files(files ${part} ${internals})
    append_section(${name}_SINGLE_HEADER_INTERNALS "${wants_internals}" "${files}")
    select_files(files ${part} ${bodies})
    append_section(${name}_SINGLE_HEADER_BODIES "${wants_bodies}" "${files}")
    write_or_check("${FOLDER}/keel/${part}.hpp" "${joined}")
endfunction()

keel_read_includes("${root}/include")
set(reached "")
foreach(part IN ITEMS keel ${parts})
    keel_reach(keel/${part}.hpp)
endforeach()
set(declarations ${reached})

keel_reach_bodies()
list(REMOVE_ITEM reached ${declarations})
set(internals ${reached})
set(bodies ${reached})
list(FILTER internals INCLUDE REGEX "\\.hpp$")
list(FILTER bodies INCLUDE REGEX "\\.ipp$")

generate(keel "keel in one header.")
generate(json "keel's text form.")
generate(zstd "Compression for keel's packs.")
generate(glm "Descriptions of glm's types for keel.")
generate(lua "keel's classes in Lua.")
generate(imgui "keel's inspector for Dear ImGui.")
