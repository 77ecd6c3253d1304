# The keel program. The target is keel_command, since keel is the library's.

# Gives a target of the program its flags and keel's library.
function(keel_set_up_tool target)
    # Someone who only installs the program must not be stopped by a newer compiler's warnings.
    if(TARGET keel_development)
        target_compile_options(${target} PRIVATE ${keel_warnings})
    elseif(MSVC)
        target_compile_options(${target} PRIVATE /permissive- /utf-8 /bigobj)
    endif()
    # A shared library is not installed, so an installed program must not need one.
    if(NOT KEEL_SHARED)
        target_link_libraries(${target} PRIVATE keel::compiled)
    endif()
    target_link_libraries(${target} PRIVATE keel::json)
    if(MINGW)
        target_compile_options(${target} PRIVATE -Wa,-mbig-obj)
    endif()
endfunction()

add_subdirectory(merge)

add_executable(keel_command main.cpp)
set_target_properties(keel_command PROPERTIES OUTPUT_NAME keel)
target_compile_definitions(keel_command PRIVATE "KEEL_VERSION=\"${PROJECT_VERSION}\"")
target_link_libraries(keel_command PRIVATE keel_merging)
keel_set_up_tool(keel_command)
target_link_libraries(keel_command PRIVATE keel::zstd CLI11::CLI11 Threads::Threads)

if(KEEL_INSTALL)
    install(TARGETS keel_command)
endif()
