# Defines keel::compiled. This file is installed with the package, because the library is built in
# the project that uses it, with that project's compiler and flags, and only if something links it.
#
# keel::compiled is an imported target that stands in front of the real library, keel_compiled. So a
# project can export its own libraries that link keel::compiled, without exporting keel's.

cmake_policy(VERSION 3.22...3.25)

include("${CMAKE_CURRENT_LIST_DIR}/link_graph.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/parts.cmake")

option(KEEL_SHARED "Make keel::compiled a shared library, for a host and its plugins" OFF)

# `headers` is the folder that holds keel/keel.hpp. The library is added at the end of the CMake
# directory `directory`, so that it gets every flag that is set there, before or after this call.
function(keel_define_compiled headers directory)
    cmake_language(DEFER CALL keel_record_imported_links)
    if(TARGET keel::compiled)
        return()
    endif()
    set_property(GLOBAL PROPERTY keel_header_folder "${headers}")

    add_library(keel::compiled INTERFACE IMPORTED GLOBAL)
    target_link_libraries(keel::compiled INTERFACE keel::keel keel_compiled)
    target_compile_definitions(keel::compiled INTERFACE KEEL_COMPILED)
    if(KEEL_SHARED)
        target_compile_definitions(keel::compiled INTERFACE KEEL_SHARED)
        cmake_language(DEFER DIRECTORY "${directory}" CALL keel_add_library keel_compiled SHARED)
    else()
        cmake_language(DEFER DIRECTORY "${directory}" CALL keel_add_library keel_compiled STATIC)
    endif()
    cmake_language(DEFER DIRECTORY "${CMAKE_SOURCE_DIR}" CALL keel_add_used_parts)
endfunction()

# Adds the library `target`, STATIC or SHARED, with all of keel but its optional parts. The
# adapters' libraries are added with keel_compiled, so that they get the same directory's flags.
function(keel_add_library target type)
    # A project without C++ may still ask whether keel is installed.
    if(NOT CMAKE_CXX_COMPILER_LOADED)
        return()
    endif()
    keel_add_empty_library(${target} ${type})
    target_compile_definitions(${target} PRIVATE KEEL_BUILDING_LIBRARY)
    if(type STREQUAL "SHARED")
        keel_set_up_shared(${target})
    else()
        keel_set_up_static(${target})
    endif()
    # The layers include many of the same headers, so a few large sources build much sooner than many
    # small ones. A release keeps them apart, so that the linker takes only the layers that are used.
    # So does keel's own build, so that an edit rebuilds little.
    if(NOT DEFINED CMAKE_UNITY_BUILD AND NOT CMAKE_BUILD_TYPE MATCHES "Rel" AND NOT keel_is_developed)
        set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 6)
    endif()

    keel_list_bodies(bodies)
    list(TRANSFORM bodies REPLACE "[/.].*" "" OUTPUT_VARIABLE layers)
    list(REMOVE_DUPLICATES layers)
    get_property(parts GLOBAL PROPERTY keel_parts)
    list(REMOVE_ITEM layers ${parts})
    foreach(layer IN LISTS layers)
        keel_add_layer_source(${target} ${layer} "${bodies}")
    endforeach()

    foreach(part IN LISTS parts)
        keel_read_part(${part} ADAPTER)
        if(part_ADAPTER AND target STREQUAL "keel_compiled")
            keel_add_adapter_library(${part} "${bodies}")
        endif()
    endforeach()
endfunction()

# An adapter must call the same copy of Lua or Dear ImGui as the code that uses it, and that copy is
# often a static library. So its bodies are a static library of their own, even with KEEL_SHARED.
function(keel_add_adapter_library part bodies)
    keel_add_empty_library(keel_compiled_${part} STATIC)
    set_target_properties(keel_compiled_${part} PROPERTIES CXX_VISIBILITY_PRESET hidden)
    keel_add_layer_source(keel_compiled_${part} ${part} "${bodies}")
endfunction()

# Adds a library without sources, that is compiled as keel::compiled requires.
function(keel_add_empty_library target type)
    add_library(${target} ${type} EXCLUDE_FROM_ALL)
    # Setting the link properties also drops what link_libraries() gave, which may be keel itself.
    set_target_properties(${target} PROPERTIES
        LINK_LIBRARIES keel::keel INTERFACE_LINK_LIBRARIES ""
        POSITION_INDEPENDENT_CODE ON VISIBILITY_INLINES_HIDDEN ON
        AUTOMOC OFF AUTOUIC OFF CXX_CLANG_TIDY "" CXX_CPPCHECK "" CXX_INCLUDE_WHAT_YOU_USE "")

    # What a project adds to keel::compiled reaches the library too, so the two always agree.
    target_compile_definitions(${target} PRIVATE
        "$<TARGET_PROPERTY:keel::compiled,INTERFACE_COMPILE_DEFINITIONS>")
    target_compile_options(${target} PRIVATE
        "$<TARGET_PROPERTY:keel::compiled,INTERFACE_COMPILE_OPTIONS>")
    keel_set_library_options(${target})
endfunction()

# Another project's choice of warnings must not stop keel from building, so only keel's own build,
# which sets `keel_warnings`, has any.
function(keel_set_library_options target)
    if(keel_warnings)
        target_compile_options(${target} PRIVATE ${keel_warnings})
    else()
        target_compile_options(${target} PRIVATE -w)
    endif()

    # A section for each function lets the linker drop those that a program does not use.
    if(MSVC)
        target_compile_options(${target} PRIVATE /Gy)
    elseif(MINGW)
        target_compile_options(${target} PRIVATE -ffunction-sections)
    elseif(CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF")
        # Without the last flag, GCC does not inline a function that a shared library exports.
        target_compile_options(${target} PRIVATE
            -ffunction-sections -fdata-sections -fno-semantic-interposition)
    endif()
endfunction()

function(keel_set_up_shared target)
    target_compile_definitions(${target} PRIVATE KEEL_SHARED)
    target_link_options(${target} PRIVATE
        "$<TARGET_PROPERTY:keel::compiled,INTERFACE_LINK_OPTIONS>")
    # KEEL_API is not enough: a class with a virtual function in an .ipp has its vtable in the library.
    set_target_properties(${target} PROPERTIES CXX_VISIBILITY_PRESET default)
    if(MINGW)
        target_link_options(${target} PRIVATE LINKER:--export-all-symbols)
    endif()
endfunction()

function(keel_set_up_static target)
    # Each program or plugin that links the library keeps its copy to itself.
    set_target_properties(${target} PROPERTIES CXX_VISIBILITY_PRESET hidden)
    # A linker takes from a static library only the files that it needs, and a program built in another
    # mode needs none. So it is made to take this one, which holds the mode check of core/config.hpp.
    if(MINGW OR CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF")
        keel_add_source(${target} mode
            "#include <keel/core/config.hpp>\n\nextern \"C\" void keel_library_mode() {}\n")
        target_link_options(${target} INTERFACE LINKER:--undefined=keel_library_mode)
    endif()
endfunction()

# Sets `variable` to every .ipp file, named as in core/error.ipp.
function(keel_list_bodies variable)
    get_property(headers GLOBAL PROPERTY keel_header_folder)
    string(REGEX REPLACE "[][*?]" "[\\0]" pattern "${headers}") # a folder's name may hold these
    file(GLOB_RECURSE bodies CONFIGURE_DEPENDS RELATIVE "${headers}/keel" "${pattern}/keel/*.ipp")
    set(${variable} ${bodies} PARENT_SCOPE)
endfunction()

# Adds a source that includes the .ipp files of one layer. An edit then rebuilds only that layer.
function(keel_add_layer_source target layer bodies)
    list(FILTER bodies INCLUDE REGEX "^${layer}[/.]")
    list(TRANSFORM bodies REPLACE ".+" "#include <keel/\\0>\n")
    list(JOIN bodies "" text)
    keel_add_source(${target} ${layer} "${text}")
endfunction()

function(keel_add_source target name text)
    get_target_property(folder ${target} BINARY_DIR)
    set(source "${folder}/${target}_sources/${name}.cpp")
    file(CONFIGURE OUTPUT "${source}" CONTENT "@text@" @ONLY)
    target_sources(${target} PRIVATE "${source}")
    # Even in a unity build, a program must be able to link the rest without libzstd.
    if(name STREQUAL "zstd")
        set_source_files_properties("${source}" TARGET_DIRECTORY ${target}
            PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
    endif()
endfunction()

# Gives each target that links both keel::compiled and an optional part, such as keel::json, that
# part's bodies. CMake has no way to say "link this if that is linked too", so this runs when the
# whole project has been read, and looks at what each target links.
function(keel_add_used_parts)
    if(NOT TARGET keel_compiled)
        return()
    endif()
    keel_record_project_links("${CMAKE_SOURCE_DIR}")
    keel_find_dependents(keel::compiled compiled_targets)
    get_property(parts GLOBAL PROPERTY keel_parts)
    foreach(part IN LISTS parts)
        keel_define_part_if_linked(${part})
        if(NOT TARGET keel::${part})
            continue()
        endif()
        keel_find_dependents(keel::${part} dependents)
        set(is_used OFF)
        foreach(target IN LISTS dependents)
            if(target IN_LIST compiled_targets AND TARGET ${target})
                set_target_properties(${target} PROPERTIES keel_links_${part} ON)
                set(is_used ON)
            endif()
        endforeach()
        keel_link_part(${part} ${is_used})
    endforeach()
endfunction()

# Defines keel::<part> for a project that links it without having asked for the component, or that
# added the part's library after keel. Without that library, CMake would only say that the target is
# unknown, so this says why.
function(keel_define_part_if_linked part)
    if(TARGET keel::${part})
        return()
    endif()
    keel_is_linked_by_name(keel::${part} LINK_LIBRARIES is_needed)
    keel_is_linked_by_name(keel::${part} INTERFACE_LINK_LIBRARIES is_passed_on)
    if(NOT is_needed AND NOT is_passed_on)
        return()
    endif()
    keel_define_part(${part} SEARCH)
    if(NOT TARGET keel::${part})
        keel_explain_missing_part(${part} text)
        if(is_needed)
            message(SEND_ERROR "${text}")
        else()
            message(WARNING "${text}") # CMake fails only if something uses that interface
        endif()
    endif()
endfunction()

# Links a part's bodies, and the library that they need, to the targets that have keel_links_<part>.
function(keel_link_part part is_used)
    keel_read_part(${part} ADAPTER)
    set(uses_part "$<BOOL:$<TARGET_PROPERTY:keel_links_${part}>>")
    if(part_ADAPTER)
        set_property(TARGET keel_compiled_${part} APPEND PROPERTY LINK_LIBRARIES keel::${part})
        set_property(TARGET keel_compiled_${part} PROPERTY INTERFACE_LINK_LIBRARIES
            "$<LINK_ONLY:keel_compiled>" "$<LINK_ONLY:keel::${part}>")
        set_property(TARGET keel::compiled APPEND PROPERTY INTERFACE_LINK_LIBRARIES
            "$<${uses_part}:keel_compiled_${part}>")
    elseif(is_used)
        keel_list_bodies(bodies)
        keel_add_layer_source(keel_compiled ${part} "${bodies}")
        set_property(TARGET keel_compiled APPEND PROPERTY LINK_LIBRARIES keel::${part})
        # A static libzstd must follow keel's library on the link line.
        get_target_property(type keel_compiled TYPE)
        if(type STREQUAL "STATIC_LIBRARY")
            set_property(TARGET keel_compiled APPEND PROPERTY INTERFACE_LINK_LIBRARIES
                "$<${uses_part}:$<LINK_ONLY:keel::${part}>>")
        endif()
    endif()
endfunction()
