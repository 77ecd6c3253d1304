# Turns <engine>.tsv, which has a class and its direct bases on each line, into <engine>_classes.hpp.
# That header has, in the namespace <engine>:
#
#   the classes
#   all<List>    List<every class, in the file's order>
#   expected::*  the numbers in the engine's row of expected.tsv

# Sets `classes`, and `bases_of_<class>` for each. Bases come before the classes that use them.
macro(keel_read_hierarchy file)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${file}")
    file(READ "${file}" text)
    string(REPLACE "::" "_" text "${text}")
    string(REGEX REPLACE "\t[^\t\n]*(\n|$)" ";" lines "${text}") # drops the third column
    set(classes "")
    foreach(line IN LISTS lines)
        string(REGEX MATCHALL "[^\t ]+" names "${line}")
        list(POP_FRONT names class)
        if(DEFINED class)
            list(APPEND classes ${class})
            set(bases_of_${class} ${names})
        endif()
    endforeach()
endmacro()

function(keel_expected_figures folder engine variable)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${folder}/expected.tsv")
    file(STRINGS "${folder}/expected.tsv" columns LIMIT_COUNT 1)
    file(STRINGS "${folder}/expected.tsv" row REGEX "^${engine}\\.tsv\t")
    string(REPLACE "\t" ";" columns "${columns}")
    string(REPLACE "\t" ";" row "${row}")
    set(figures "")
    foreach(column value IN ZIP_LISTS columns row)
        if(value MATCHES "^[0-9]+$")
            string(APPEND figures "inline constexpr std::size_t ${column} = ${value};\n")
        endif()
    endforeach()
    set(${variable} "${figures}" PARENT_SCOPE)
endfunction()

# Writes the caller's `classes`, each deriving from keel::<kind>, and its `figures`.
function(keel_write_hierarchy engine kind)
    set(definitions "")
    foreach(class IN LISTS classes)
        string(JOIN ", " arguments ${class} ${bases_of_${class}})
        string(APPEND definitions "class ${class} : public keel::${kind}<${arguments}> {};\n")
    endforeach()
    list(JOIN classes ",\n    " names)
    file(CONFIGURE OUTPUT ${engine}_classes.hpp @ONLY CONTENT [[
#pragma once

#include <keel/object.hpp>

#include <cstddef>

namespace @engine@ {

@definitions@
template <template <class...> class List>
using all = List<
    @names@>;

namespace expected {
@figures@} // namespace expected

} // namespace @engine@
]])
endfunction()

# Every class, as an object.
function(keel_generate_objects folder engine)
    keel_read_hierarchy("${folder}/${engine}.tsv")
    keel_expected_figures("${folder}" ${engine} figures)
    keel_write_hierarchy(${engine} object)
endfunction()

# The classes with several bases and all their ancestors, as facets. Totals over that part alone
# are expected::kept_is_a_pairs and expected::kept_max_depth.
function(keel_generate_facets folder engine)
    keel_read_hierarchy("${folder}/${engine}.tsv")
    foreach(class IN LISTS classes)
        set(lineage_of_${class} ${class})
        set(depth_of_${class} 1)
        foreach(base IN LISTS bases_of_${class})
            list(APPEND lineage_of_${class} ${lineage_of_${base}})
            if(depth_of_${base} GREATER_EQUAL depth_of_${class})
                math(EXPR depth_of_${class} "${depth_of_${base}} + 1")
            endif()
        endforeach()
        list(REMOVE_DUPLICATES lineage_of_${class})
        list(LENGTH bases_of_${class} base_count)
        if(base_count GREATER 1)
            foreach(ancestor IN LISTS lineage_of_${class})
                set(keep_${ancestor} TRUE)
            endforeach()
        endif()
    endforeach()

    set(kept "")
    set(pairs 0)
    set(depth 0)
    foreach(class IN LISTS classes)
        if(keep_${class})
            list(APPEND kept ${class})
            list(LENGTH lineage_of_${class} count)
            math(EXPR pairs "${pairs} + ${count}")
            if(depth_of_${class} GREATER depth)
                set(depth ${depth_of_${class}})
            endif()
        endif()
    endforeach()
    set(classes ${kept})

    keel_expected_figures("${folder}" ${engine} figures)
    string(APPEND figures "inline constexpr std::size_t kept_is_a_pairs = ${pairs};\n"
                          "inline constexpr std::size_t kept_max_depth = ${depth};\n")
    keel_write_hierarchy(${engine} facet)
endfunction()
