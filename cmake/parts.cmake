# The optional parts of keel, each of which needs another library. The part <name> has the header
# <keel/<name>.hpp> and the target keel::<name>, which is keel::keel with that library.
#
# This file is installed with the package, so the searches run on the consumer's machine. It
# downloads nothing. It does not use find_package: several systems ship these libraries without a
# CMake package, and one that is found defines targets, which would clash with a copy that the
# project adds later.

cmake_policy(VERSION 3.22...3.25)

include("${CMAKE_CURRENT_LIST_DIR}/find_header.cmake")

# Declares a part.
#
#   NEEDS      The library, as messages name it.
#   DEBIAN     Its package in Debian, for the message that says that it is missing.
#   PREFIX     The search sets <PREFIX>_INCLUDE_DIR, and <PREFIX>_LIBRARY if there are LIBRARIES.
#   TARGETS    What a project's own target for the library may be called. One of these is preferred.
#   HEADER     The file to look for, also in the subfolders FOLDERS, and where the variables HINTS say.
#   VERSION    A pattern that a line of that file must match.
#   LIBRARIES  The names of the library's file, if it has one.
#   ADAPTER    The library has state that the program shares. See keel_add_adapter_library.
#
# These are global properties, because calls that are deferred to other directories read them.
function(keel_part part)
    set(keys NEEDS DEBIAN PREFIX TARGETS HEADER FOLDERS HINTS VERSION LIBRARIES)
    cmake_parse_arguments(PARSE_ARGV 1 given ADAPTER "" "${keys}")
    foreach(key IN LISTS keys ITEMS ADAPTER)
        set_property(GLOBAL PROPERTY keel_${part}_${key} "${given_${key}}")
    endforeach()
    set_property(GLOBAL APPEND PROPERTY keel_parts ${part})
endfunction()

set_property(GLOBAL PROPERTY keel_parts "")
keel_part(json NEEDS RapidJSON DEBIAN rapidjson-dev PREFIX KEEL_RAPIDJSON
    TARGETS RapidJSON rapidjson
    HEADER rapidjson/reader.h HINTS RapidJSON_INCLUDE_DIRS RAPIDJSON_INCLUDE_DIRS)
keel_part(zstd NEEDS libzstd DEBIAN libzstd-dev PREFIX KEEL_ZSTD
    TARGETS zstd::libzstd zstd::libzstd_shared zstd::libzstd_static libzstd_static libzstd_shared
    HEADER zstd.h LIBRARIES zstd zstd_static libzstd libzstd_static)
keel_part(glm NEEDS "glm 0.9.9 or later" DEBIAN libglm-dev PREFIX KEEL_GLM
    TARGETS glm::glm glm::glm-header-only glm
    HEADER glm/glm.hpp)
keel_part(lua NEEDS "Lua 5.4" DEBIAN liblua5.4-dev PREFIX KEEL_LUA ADAPTER
    TARGETS Lua::Lua lua::lua Lua::Library unofficial::lua::lua lua_static liblua lua
    HEADER lua.h FOLDERS lua5.4 lua54 lua-5.4 lua HINTS LUA_INCLUDE_DIR
    VERSION "define[ \t]+LUA_VERSION_NUM[ \t]+504" LIBRARIES lua5.4 lua54 lua-5.4 lua)
keel_part(imgui NEEDS "Dear ImGui 1.90 or later" PREFIX KEEL_IMGUI ADAPTER
    TARGETS imgui::imgui ImGui::ImGui imgui ImGui
    HEADER imgui.h FOLDERS imgui
    VERSION "define[ \t]+IMGUI_VERSION_NUM[ \t]+(19|[2-9][0-9])[0-9][0-9][0-9]" LIBRARIES imgui)

# Sets part_<KEY> for each of the keys that follow, as keel_part was given them.
function(keel_read_part part)
    foreach(key IN LISTS ARGN)
        get_property(value GLOBAL PROPERTY keel_${part}_${key})
        set(part_${key} "${value}" PARENT_SCOPE)
    endforeach()
endfunction()

# Searches the machine for a part's library. The arguments that follow go to the searches.
function(keel_search_for_part part)
    keel_read_part(${part} PREFIX HEADER FOLDERS HINTS VERSION LIBRARIES)
    keel_find_header(${part_PREFIX}_INCLUDE_DIR ${part_HEADER} VERSION "${part_VERSION}"
        FOLDERS ${part_FOLDERS} NAMED_BY ${part_HINTS} OPTIONS ${ARGN})
    if(part_LIBRARIES)
        # The library beside the headers is the one of their version.
        string(REGEX REPLACE "/include(/[^/]+)?/?$" "/lib" beside "${${part_PREFIX}_INCLUDE_DIR}")
        find_library(${part_PREFIX}_LIBRARY NAMES ${part_LIBRARIES} NAMES_PER_DIR
            HINTS "${beside}/${CMAKE_LIBRARY_ARCHITECTURE}" "${beside}" ${ARGN})
    endif()
endfunction()

# Sets `variable` to the project's own target for a part's library, or else to nothing.
function(keel_find_own_target part variable)
    keel_read_part(${part} TARGETS)
    set(${variable} "" PARENT_SCOPE)
    foreach(name IN LISTS part_TARGETS)
        if(TARGET ${name})
            get_target_property(type ${name} TYPE)
            if(type MATCHES "_LIBRARY$") # `lua` may be the interpreter
                set(${variable} ${name} PARENT_SCOPE)
                return()
            endif()
        endif()
    endforeach()
endfunction()

# Defines keel::<part>, or leaves it undefined without its library. With SEARCH, the machine is
# searched unless the project has the library already.
function(keel_define_part part)
    if(TARGET keel::${part})
        return()
    endif()
    keel_read_part(${part} PREFIX LIBRARIES)
    keel_find_own_target(${part} library)
    set(headers "")
    if(NOT library)
        if(NOT "SEARCH" IN_LIST ARGN)
            return()
        endif()
        keel_search_for_part(${part})
        set(headers "${${part_PREFIX}_INCLUDE_DIR}")
        set(library "${${part_PREFIX}_LIBRARY}")
        if(NOT headers OR (part_LIBRARIES AND NOT library))
            return()
        endif()
    endif()
    add_library(keel::${part} INTERFACE IMPORTED GLOBAL)
    target_link_libraries(keel::${part} INTERFACE keel::keel ${library})
    target_include_directories(keel::${part} INTERFACE ${headers})
endfunction()

# Sets `variable` to a message that says which library a part lacks, and how to provide it.
function(keel_explain_missing_part part variable)
    keel_read_part(${part} NEEDS DEBIAN PREFIX HEADER LIBRARIES TARGETS)
    set(text "keel: keel::${part} needs ${part_NEEDS}, which was not found. Do one of these:")
    string(APPEND text "\n  - Install it")
    if(part_DEBIAN)
        string(APPEND text " (on Debian or Ubuntu: apt install ${part_DEBIAN})")
    endif()
    string(APPEND text ".\n  - Set ${part_PREFIX}_INCLUDE_DIR to the folder that holds ${part_HEADER}")
    if(part_LIBRARIES)
        string(APPEND text ", and ${part_PREFIX}_LIBRARY to the library's file")
    endif()
    list(GET part_TARGETS 0 target)
    set(${variable} "${text}.\n  - Add your own copy as the target ${target}." PARENT_SCOPE)
endfunction()
