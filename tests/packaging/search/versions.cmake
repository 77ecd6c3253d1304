# Which requests the release INSTALLED meets. GUIDE is the page that tells users what to ask for.

function(expect outcome)
    foreach(version IN LISTS ARGN)
        unset(keel_DIR CACHE)
        find_package(keel ${version} QUIET)
        if(NOT keel_CONSIDERED_VERSIONS MATCHES "${INSTALLED}")
            message(SEND_ERROR "keel ${INSTALLED} was not even considered")
        elseif(keel_FOUND AND outcome STREQUAL "refused")
            message(SEND_ERROR "keel ${INSTALLED} was accepted for ${version}")
        elseif(NOT keel_FOUND AND outcome STREQUAL "accepted")
            message(SEND_ERROR "keel ${INSTALLED} was refused for ${version}")
        endif()
    endforeach()
endfunction()

string(REGEX MATCH "^([0-9]+)\\.([0-9]+)\\.([0-9]+)$" matched "${INSTALLED}")
set(major ${CMAKE_MATCH_1})
set(minor ${CMAKE_MATCH_2})
math(EXPR next_major "${CMAKE_MATCH_1} + 1")
math(EXPR next_minor "${CMAKE_MATCH_2} + 1")
math(EXPR next_patch "${CMAKE_MATCH_3} + 1")

expect(accepted ${INSTALLED} ${major}.${minor} ${major}.${minor}.0)
expect(refused 0.1 0.1.0 0.2) # later releases broke their programs
expect(refused ${major}.${minor}.${next_patch} ${major}.${next_minor} ${next_major}.0)

file(READ "${GUIDE}" page)
string(REGEX MATCHALL "find_package\\(keel [0-9.]+" documented "${page}")
list(TRANSFORM documented REPLACE ".* " "")
expect(accepted ${documented})

# The two modes may be named as components.
unset(keel_DIR CACHE)
find_package(keel REQUIRED COMPONENTS keel compiled)
