# Joins keel.hpp and all that it includes into one header.
#
#   cmake -P tools/single_header.cmake                writes single_include/keel/keel.hpp
#   cmake -DOUTPUT=FILE -P tools/single_header.cmake  writes FILE
#   cmake -DCHECK=ON -P tools/single_header.cmake     fails if the file is stale
#
# C++ text is only ever held in quoted strings: a CMake list would mangle its ; [ ] and \.

cmake_minimum_required(VERSION 3.25)

cmake_path(GET CMAKE_CURRENT_LIST_DIR PARENT_PATH root)
if(NOT DEFINED OUTPUT)
    set(OUTPUT "${root}/single_include/keel/keel.hpp")
endif()

# Appends `header` to `joined`, with each keel header in place of the first include of it. That is
# sound because keel's headers include one another unconditionally.
function(append_header header)
    if(header IN_LIST seen)
        return()
    endif()
    list(APPEND seen "${header}")

    file(READ "${root}/include/${header}" rest)
    string(REPLACE "\n#pragma once\n" "\n" rest "\n${rest}")
    while(rest MATCHES "\n#include <(keel/[^>]+)>[^\n]*")
        set(included "${CMAKE_MATCH_1}")
        string(FIND "${rest}" "${CMAKE_MATCH_0}" start)
        string(LENGTH "${CMAKE_MATCH_0}" length)
        math(EXPR end "${start} + ${length}")
        string(SUBSTRING "${rest}" 0 ${start} before)
        string(SUBSTRING "${rest}" ${end} -1 rest)
        append_text("${header}" "${before}")
        append_header("${included}")
    endwhile()
    append_text("${header}" "${rest}")
    return(PROPAGATE joined seen)
endfunction()

# Appends `text` to `joined`, under the name of the header it comes from, unless it is blank.
function(append_text header text)
    string(STRIP "${text}" text)
    if(NOT text STREQUAL "")
        string(APPEND joined "\n// ---- ${header}\n\n${text}\n")
    endif()
    return(PROPAGATE joined)
endfunction()

file(READ "${root}/LICENSE" license)
set(joined "// keel in one header. tools/single_header.cmake generates it from include/keel.\n")
string(APPEND joined "\n/*\n${license}*/\n\n#pragma once\n")
set(seen "")
append_header(keel/keel.hpp)

if(CHECK)
    file(READ "${OUTPUT}" current)
    if(NOT current STREQUAL joined)
        message(FATAL_ERROR "${OUTPUT} is stale; run cmake -P tools/single_header.cmake")
    endif()
else()
    file(WRITE "${OUTPUT}" "${joined}")
endif()
