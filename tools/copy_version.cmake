# Copies keel's version from CMakeLists.txt to the manifests of the vcpkg port and the editor, which
# cannot compute one.
#
#   cmake -P tools/copy_version.cmake             writes it
#   cmake -DCHECK=ON -P tools/copy_version.cmake  fails if any is stale

cmake_minimum_required(VERSION 3.22)

cmake_path(GET CMAKE_CURRENT_LIST_DIR PARENT_PATH root)
file(READ "${root}/CMakeLists.txt" project)
string(REGEX MATCH "project\\(keel VERSION ([0-9.]+)" matched "${project}")
set(version "${CMAKE_MATCH_1}")

# The lock file also has the versions of other packages, so the pattern starts at keel's name.
set(before_version "\"name\": \"keel(-editor)?\",[^{}]*\"version\": ")
foreach(manifest IN ITEMS packaging/vcpkg/keel/vcpkg.json tools/editor/package.json
        tools/editor/package-lock.json)
    file(READ "${root}/${manifest}" old)
    string(REGEX REPLACE "(${before_version})\"[^\"]*\"" "\\1\"${version}\"" new "${old}")
    if(NOT old MATCHES "${before_version}")
        message(SEND_ERROR "${manifest} has no version after its name")
    elseif(NOT CHECK)
        file(WRITE "${root}/${manifest}" "${new}")
    elseif(NOT new STREQUAL old)
        message(SEND_ERROR "${manifest} is not version ${version}; run cmake -P tools/copy_version.cmake")
    endif()
endforeach()
