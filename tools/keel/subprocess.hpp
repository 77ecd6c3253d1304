#pragma once

#include <cerrno>
#include <string>
#include <vector>

#if defined(_WIN32)
#include <filesystem>
#include <process.h>
#else
#include <spawn.h>
#include <sys/wait.h>

extern "C" char**
    environ; // NOLINT(readability-redundant-declaration): not every system declares it
#endif

namespace tool {

#if defined(_WIN32)
/// Windows passes one command line, which the program splits again by these rules.
inline std::wstring quoted_for_windows(const std::string& argument) {
    std::wstring quoted = L"\"";
    std::size_t backslashes = 0;
    for (const wchar_t each :
         std::filesystem::path{std::u8string{argument.begin(), argument.end()}}.wstring()) {
        quoted.append(each == L'"' ? backslashes + 1 : 0, L'\\');
        backslashes = each == L'\\' ? backslashes + 1 : 0;
        quoted += each;
    }
    return quoted.append(backslashes, L'\\') + L'"';
}
#endif

/// Runs a program from the PATH, without a shell, and waits for it. The first argument is its name,
/// in ASCII. The result is its exit code, or -1 if it did not start or did not end by itself.
inline int run_program(std::vector<std::string> arguments) {
#if defined(_WIN32)
    std::vector<std::wstring> quoted;
    std::vector<const wchar_t*> pointers;
    quoted.reserve(arguments.size());
    for (const std::string& each : arguments) {
        pointers.push_back(quoted.emplace_back(quoted_for_windows(each)).c_str());
    }
    pointers.push_back(nullptr);
    const std::wstring name{arguments[0].begin(), arguments[0].end()};
    return static_cast<int>(_wspawnvp(_P_WAIT, name.c_str(), pointers.data()));
#else
    std::vector<char*> pointers(arguments.size() + 1);
    for (std::size_t index = 0; index < arguments.size(); ++index) {
        pointers[index] = arguments[index].data();
    }
    pid_t child = 0;
    int outcome = 0;
    if (posix_spawnp(&child, pointers[0], nullptr, nullptr, pointers.data(), environ) != 0) {
        return -1;
    }
    while (waitpid(child, &outcome, 0) < 0) {
        if (errno != EINTR) {
            return -1;
        }
    }
    return WIFEXITED(outcome) ? WEXITSTATUS(outcome) : -1;
#endif
}

} // namespace tool
