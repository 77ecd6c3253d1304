# Each source here makes one mistake. Its first line gives the message that the compiler must print:
#
#   // error: keel: <text>

# The tests call the compiler directly, because two builds cannot run at once in one folder.
set(folders "$<TARGET_PROPERTY:keel_development,INTERFACE_INCLUDE_DIRECTORIES>")
separate_arguments(flags NATIVE_COMMAND "${CMAKE_CXX_FLAGS}")
set(compile "${CMAKE_CXX_COMPILER}" ${flags} ${CMAKE_CXX20_STANDARD_COMPILE_OPTION}
    "$<IF:$<BOOL:${MSVC}>,/Zs,-fsyntax-only>" "-I$<JOIN:${folders},$<SEMICOLON>-I>")

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
foreach(source IN LISTS sources)
    cmake_path(GET source STEM mistake)
    add_test(NAME compile_errors/${mistake}
        COMMAND "${CMAKE_COMMAND}" "-DCOMPILE=${compile}" "-DSOURCE=${source}"
                -P "${CMAKE_CURRENT_SOURCE_DIR}/expect_error.cmake")
endforeach()
