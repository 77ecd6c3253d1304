#pragma once

#include <catch2/catch_test_macros.hpp>

#include <cstddef>
#include <functional>

#if __has_include(<pthread.h>)
#include <pthread.h>
#endif

namespace support {

/// Runs `work` on a stack of 256 KiB, and waits for it. Without POSIX threads it uses the caller's.
/// Catch2's macros must stay outside `work`.
inline void on_a_small_stack(std::function<void()> work) {
#if __has_include(<pthread.h>)
    const auto start = [](void* function) -> void* {
        (*static_cast<std::function<void()>*>(function))();
        return nullptr;
    };
    pthread_attr_t attributes;
    pthread_t thread;
    REQUIRE(pthread_attr_init(&attributes) == 0);
    REQUIRE(pthread_attr_setstacksize(&attributes, std::size_t{256} * 1024) == 0);
    REQUIRE(pthread_create(&thread, &attributes, start, &work) == 0);
    REQUIRE(pthread_join(thread, nullptr) == 0);
    pthread_attr_destroy(&attributes);
#else
    work();
#endif
}

} // namespace support
