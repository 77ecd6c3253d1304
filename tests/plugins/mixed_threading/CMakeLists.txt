# Each file is compiled with and without KEEL_SINGLE_THREADED. Like links with like, and no other
# pair does.

set(flag_for_atomic -UKEEL_SINGLE_THREADED)
set(flag_for_plain -DKEEL_SINGLE_THREADED)
foreach(counts IN ITEMS atomic plain)
    foreach(file IN ITEMS main owners)
        add_library(keel_${counts}_${file} OBJECT ${file}.cpp)
        target_link_libraries(keel_${counts}_${file} PRIVATE keel_development)
        target_compile_options(keel_${counts}_${file} PRIVATE ${flag_for_${counts}})
    endforeach()
    add_executable(keel_${counts}_counts)
    target_link_libraries(keel_${counts}_counts PRIVATE keel_${counts}_main keel_${counts}_owners)
    add_test(NAME plugins/${counts}_counts_link_together COMMAND keel_${counts}_counts)
endforeach()

separate_arguments(flags NATIVE_COMMAND "${CMAKE_CXX_FLAGS} ${CMAKE_EXE_LINKER_FLAGS}")

function(keel_expect_no_link caller callee)
    set(name ${caller}_counts_do_not_link_to_${callee})
    add_test(NAME plugins/${name} COMMAND "${CMAKE_CXX_COMPILER}" ${flags} -o ${name}
        $<TARGET_OBJECTS:keel_${caller}_main> $<TARGET_OBJECTS:keel_${callee}_owners>)
    set_tests_properties(plugins/${name} PROPERTIES
        ENVIRONMENT LC_ALL=C PASS_REGULAR_EXPRESSION "undefined [^\n]*make_crate.*undefined [^\n]*count_owners")
endfunction()

keel_expect_no_link(atomic plain)
keel_expect_no_link(plain atomic)
