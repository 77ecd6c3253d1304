# examples/sandbox: its game and its files without a window, and then its window under Xvfb.

set(data "${PROJECT_SOURCE_DIR}/examples/sandbox/data")
keel_add_catch_test(sandbox rooms.cpp workspace.cpp LIBRARY keel_sandbox_game)
set_tests_properties(sandbox PROPERTIES WORKING_DIRECTORY "${data}")

find_program(KEEL_XVFB_RUN xvfb-run)
find_program(KEEL_XDOTOOL xdotool)
if(TARGET keel_sandbox AND KEEL_XVFB_RUN AND KEEL_XDOTOOL)
    add_test(NAME sandbox/window
        COMMAND "${KEEL_XVFB_RUN}" --auto-servernum "--server-args=-screen 0 1280x720x24 -dpi 96"
                bash "${CMAKE_CURRENT_SOURCE_DIR}/window.sh" "$<TARGET_FILE:keel_sandbox>" "${data}")
    set_tests_properties(sandbox/window PROPERTIES TIMEOUT 120)
else()
    message(STATUS "keel: skipping the test of the sandbox's window, which needs GLFW, Xvfb and xdotool")
endif()
