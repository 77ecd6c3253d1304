# To save time, each route builds one of the adapters.

if(ROUTE STREQUAL "find_package")
    find_package(keel REQUIRED COMPONENTS imgui)
    add_program(panel panel.cpp keel::imgui keel::compiled)
else()
    add_program(scripted scripted.cpp keel::compiled keel::lua)
endif()
