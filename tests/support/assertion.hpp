#pragma once

#include <keel/core/assertion.hpp>

#include <catch2/catch_test_macros.hpp>

#include <array>
#include <csignal>
#include <cstddef>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <string>
#include <string_view>

// A failed assertion ends the program, so the tests that cause one need a child process.
#if __has_include(<sys/wait.h>)
#define KEEL_TEST_CAN_FORK 1

#include <sys/wait.h>
#include <unistd.h>

namespace support {

struct ending {
    std::string message; ///< What the assertion handler was told.
    bool aborted = false;
};

/// Runs `mistake` in a child process, with a handler that reports its message and returns.
inline ending run_to_its_end(const std::function<void()>& mistake) {
    static std::array<int, 2> pipe_ends{};
    constexpr int status_of_abort = 42;
    REQUIRE(::pipe(pipe_ends.data()) == 0);
    const pid_t child = ::fork();
    REQUIRE(child >= 0);
    if (child == 0) {
        std::signal(SIGABRT, [](int) { std::_Exit(status_of_abort); });
        keel::set_assertion_handler([](const char* message) {
            if (::write(pipe_ends[1], message, std::strlen(message)) < 0) {
                std::_Exit(EXIT_FAILURE);
            }
        });
        mistake();
        std::_Exit(EXIT_SUCCESS);
    }
    ::close(pipe_ends[1]);
    ending end;
    for (char letter = 0; ::read(pipe_ends[0], &letter, 1) == 1;) {
        end.message += letter;
    }
    ::close(pipe_ends[0]);
    int status = 0;
    REQUIRE(::waitpid(child, &status, 0) == child);
    end.aborted = WIFEXITED(status) && WEXITSTATUS(status) == status_of_abort;
    return end;
}

/// Whether `mistake` tells the assertion handler something that starts with `text`, and aborts.
inline bool asserts(std::string_view text, const std::function<void()>& mistake) {
    const ending end = run_to_its_end(mistake);
    UNSCOPED_INFO("the handler was told: " << end.message);
    return end.aborted && end.message.starts_with(text);
}

} // namespace support

#endif
