#pragma once

#include <keel/core/random.hpp>

#include <atomic>
#include <cstdlib>
#include <ctime>

#if !defined(_WIN32)
#include <unistd.h>
#endif

namespace keel::inline KEEL_ABI::detail {

#if defined(_WIN32)
namespace os::win32 {

// <stdlib.h> declares this only if _CRT_RAND_S is defined before it is first included. Unlike
// BCryptGenRandom, it needs no library besides the C runtime.
#if defined(_DLL)
extern "C" __declspec(dllimport) int __cdecl rand_s(unsigned int*);
#else
extern "C" int __cdecl rand_s(unsigned int*);
#endif

} // namespace os::win32
#endif

/// False if the system refuses, as a sandbox or a Linux older than 3.17 may.
inline bool ask_system_for_random(std::uint64_t& bits) noexcept {
#if defined(_WIN32)
    unsigned int low = 0;
    unsigned int high = 0;
    const bool is_given = os::win32::rand_s(&low) == 0 && os::win32::rand_s(&high) == 0;
    bits = (std::uint64_t{high} << 32U) | low;
    return is_given;
#elif defined(__APPLE__) || defined(__ANDROID__)
    ::arc4random_buf(&bits, sizeof(bits)); // iOS and older Androids have no getentropy
    return true;
#else
    return ::getentropy(&bits, sizeof(bits)) == 0;
#endif
}

std::uint64_t system_random() noexcept {
    std::uint64_t bits = 0;
    if (ask_system_for_random(bits)) [[likely]] {
        return bits;
    }
    // What is left to tell calls apart: their order, the time, the thread's stack and the process.
    static constinit std::atomic<std::uint32_t> calls{0};
    const auto mix = [&bits](std::uint64_t part) {
        part ^= bits;
        bits = next_random(part);
    };
    mix(calls.fetch_add(1, std::memory_order_relaxed));
    mix(static_cast<std::uint64_t>(std::time(nullptr)));
    mix(static_cast<std::uint64_t>(std::clock()));
    mix(reinterpret_cast<std::uintptr_t>(&bits));
#if !defined(_WIN32)
    mix(static_cast<std::uint64_t>(::getpid()));
#endif
    return bits;
}

} // namespace keel::inline KEEL_ABI::detail
