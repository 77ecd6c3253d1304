# Only catalog.cpp sees the generated classes.

set(count 500)
set(definitions "")
set(names "")
foreach(number RANGE 1 ${count})
    string(APPEND definitions
        "class Prop${number} : public keel::object<Prop${number}, Prop> {};\n")
    list(APPEND names Prop${number})
endforeach()
list(JOIN names ",\n    " names)
file(CONFIGURE OUTPUT props.hpp @ONLY CONTENT [[
#pragma once

#include "prop.hpp"

@definitions@
using prop_types = keel::registry<
    @names@>;
]])

add_executable(keel_many_classes catalog.cpp main.cpp)
target_include_directories(keel_many_classes PRIVATE . "${CMAKE_CURRENT_BINARY_DIR}")
target_link_libraries(keel_many_classes PRIVATE keel_development)
add_test(NAME plugins/500_classes_load_without_their_header COMMAND keel_many_classes)
