# clang-format and clang-tidy as tests, so that they run in parallel and one file can run alone.

find_program(KEEL_CLANG_FORMAT clang-format-19 REQUIRED)
# From version 22 clang-tidy passes over system headers, which halves its time.
find_program(KEEL_CLANG_TIDY clang-tidy-22 HINTS "${KEEL_DOWNLOAD_DIR}/clang-tools/bin" REQUIRED)

set(patterns "")
foreach(folder IN ITEMS include tests examples benchmarks tools)
    list(APPEND patterns "${PROJECT_SOURCE_DIR}/${folder}/*.[ch]pp")
endforeach()
file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}" ${patterns})

add_test(NAME lint/format COMMAND "${KEEL_CLANG_FORMAT}" --dry-run --Werror ${files}
    WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}")

# Headers are checked through the sources that include them. What is wrong on purpose is left out.
list(FILTER files INCLUDE REGEX "\\.cpp$")
list(FILTER files EXCLUDE REGEX "^tests/(compile_errors/|headers/hostile_macros)")
foreach(file IN LISTS files)
    add_test(NAME lint/${file}
        COMMAND "${KEEL_CLANG_TIDY}" --quiet --extra-arg=-Wno-c2y-extensions # Catch2 uses __COUNTER__
                -p "${PROJECT_BINARY_DIR}" "${file}"
        WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}")
endforeach()
