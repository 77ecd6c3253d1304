# Checks the include lines of every header, and reports each one that breaks a rule.
#
#   cmake -P tools/check_includes.cmake

cmake_minimum_required(VERSION 3.25)

cmake_path(GET CMAKE_CURRENT_LIST_DIR PARENT_PATH root)
include("${root}/cmake/layers.cmake")

# keel/core/result.hpp and keel/core.hpp both give "core"; keel/fwd.hpp gives "fwd".
function(layer_of header layer_variable)
    string(REGEX MATCH "^keel/([^/.]+)" ignored "${header}")
    set(${layer_variable} "${CMAKE_MATCH_1}" PARENT_SCOPE)
endfunction()

# `depth` is the number of #if blocks around the include.
function(check_include header included depth)
    layer_of("${header}" layer)
    string(TOLOWER "${included}" lower_case)
    if(lower_case STREQUAL "windows.h")
        message(SEND_ERROR "${header} includes <windows.h>, which must not reach a user's file")
    elseif(included MATCHES "^boost/")
        if(NOT header STREQUAL "keel/reflect/aggregate.hpp" OR depth EQUAL 0)
            message(SEND_ERROR "${header} includes <${included}>; "
                "only keel/reflect/aggregate.hpp may include Boost, and only under an #if")
        endif()
    elseif(included MATCHES "^rapidjson/")
        if(NOT header MATCHES "^keel/json/")
            message(SEND_ERROR "${header} includes <${included}>; only keel/json/ may")
        endif()
    elseif(included MATCHES "^keel/json[/.]" AND NOT layer STREQUAL "json")
        message(SEND_ERROR "${header} includes <${included}>, and so would need RapidJSON")
    elseif(included MATCHES "^(keel/zstd\\.hpp|zstd\\.h)$" AND NOT layer STREQUAL "zstd")
        message(SEND_ERROR "${header} includes <${included}>, and so would need libzstd")
    elseif(included MATCHES "^keel/")
        layer_of("${included}" included_layer)
        # fwd.hpp only declares, so every layer may include it and it includes nothing above core.
        set(visible fwd core ${keel_visible_from_${layer}})
        if(depth GREATER 0)
            message(SEND_ERROR "${header} includes <${included}> under an #if, "
                "which the single header cannot express")
        elseif((layer IN_LIST keel_layers OR layer STREQUAL "fwd")
               AND NOT included_layer IN_LIST visible)
            message(SEND_ERROR "${header} includes <${included}>, "
                "but cmake/layers.cmake does not put ${included_layer} below ${layer}")
        endif()
    endif()
endfunction()

function(check_header header)
    file(READ "${root}/include/${header}" text)
    string(REGEX MATCHALL "\n *# *(if|endif|pragma once|include *[<\"][^>\"\n]+[>\"])"
        directives "\n${text}")
    if(NOT "\n#pragma once" IN_LIST directives)
        message(SEND_ERROR "${header} has no #pragma once")
    endif()

    set(depth 0)
    foreach(directive IN LISTS directives)
        if(directive MATCHES "# *if$")
            math(EXPR depth "${depth} + 1")
        elseif(directive MATCHES "# *endif$")
            math(EXPR depth "${depth} - 1")
        elseif(directive MATCHES "<(.+)>$")
            check_include("${header}" "${CMAKE_MATCH_1}" ${depth})
        elseif(directive MATCHES "(\".+\")$")
            message(SEND_ERROR "${header} includes ${CMAKE_MATCH_1}; write #include <keel/...>")
        endif()
    endforeach()
endfunction()

file(GLOB_RECURSE headers RELATIVE "${root}/include" "${root}/include/*.hpp")
foreach(header IN LISTS headers)
    layer_of("${header}" layer)
    if(header MATCHES "^keel/.+/" AND NOT layer IN_LIST keel_layers)
        message(SEND_ERROR "${header} is in a folder that cmake/layers.cmake does not list")
    endif()
    check_header("${header}")
endforeach()
