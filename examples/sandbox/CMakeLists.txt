# All but the window is a library, so that tests/sandbox can play the game without one.
add_library(keel_sandbox_game STATIC game.cpp playthrough.cpp room_file.cpp scripts.cpp workspace.cpp)
target_include_directories(keel_sandbox_game PUBLIC .)
target_link_libraries(keel_sandbox_game PUBLIC keel_development keel::lua)

if(NOT TARGET keel_imgui_window)
    set(advice "keel: the sandbox's window needs GLFW 3.3, such as Debian's libglfw3-dev")
    message(STATUS "${advice}")
    add_custom_target(keel_run_sandbox
        COMMAND "${CMAKE_COMMAND}" -E echo "${advice}" COMMAND "${CMAKE_COMMAND}" -E false VERBATIM)
    return()
endif()

add_executable(keel_sandbox editor.cpp main.cpp view.cpp)
target_link_libraries(keel_sandbox PRIVATE keel_sandbox_game keel_imgui_window)
add_custom_target(keel_run_sandbox
    COMMAND keel_sandbox examples/sandbox/data WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
    USES_TERMINAL VERBATIM)
