#pragma once

// What keel asks of the system's dynamic loader. It adds no library to a program's link: where the
// loader's functions are missing, nothing can be unloaded, and keel does not need them.

#include <keel/core/config.hpp>

#include <cstddef>
#include <cstdint>

namespace keel::inline KEEL_ABI::detail {

/// Where a shared library lies in memory.
struct library_image {
    /// Zero if there is no such library.
    std::uintptr_t begin = 0;
    /// Zero if the system does not tell.
    std::size_t size = 0;
    /// The loader's name for it, on systems that open a loaded library by name.
    const char* name = nullptr;
    /// `dlopen`, on ELF systems. It is looked up at run time, because glibc makes the linker warn
    /// of any mention of it in a static program.
    void* (*open)(const char* name, int flags) = nullptr;
};

/// The shared library that holds this address. It is empty if the executable holds it.
KEEL_COLD KEEL_API library_image find_library(const void* address) noexcept;

/// Adds one to the loader's count of a library that is loaded. It returns the handle for
/// `close_library`, or null if the library is already being unloaded.
KEEL_API void* reopen_library(const library_image& library) noexcept;

/// Takes one from the loader's count. At zero the library is unloaded before this returns. It
/// does nothing while the program exits.
KEEL_API void close_library(void* handle) noexcept;

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/core/dynamic_loader.ipp>
#endif
