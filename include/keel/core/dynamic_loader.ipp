#pragma once

#include <keel/core/dynamic_loader.hpp>

#include <atomic>
#include <cstring>

#if defined(_WIN32)
struct HINSTANCE__;
#elif (defined(__ELF__) || defined(__APPLE__)) && __has_include(<dlfcn.h>)
#include <dlfcn.h>
#if defined(__GLIBC__)
#include <unwind.h>
#endif
#endif

namespace keel::inline KEEL_ABI::detail {

/// Reads a field of a header that the loader has mapped.
template <class Field>
Field read_image(const void* image, std::size_t offset) noexcept {
    Field field{};
    std::memcpy(&field, static_cast<const char*>(image) + offset, sizeof(field));
    return field;
}

#if defined(_WIN32)

namespace os::win32 {

// These have exactly the types that <windows.h> gives them, so it may come before or after.
extern "C" {
__declspec(dllimport) int __stdcall FreeLibrary(::HINSTANCE__*);
__declspec(dllimport) int __stdcall GetModuleHandleExW(unsigned long, const wchar_t*,
                                                       ::HINSTANCE__**);
}

inline constexpr unsigned long module_count_unchanged = 2;
inline constexpr unsigned long module_from_address = 4;

/// The module that holds the address, or for a null address the executable. Null on failure.
inline ::HINSTANCE__* module_handle(const void* address, unsigned long flags) noexcept {
    ::HINSTANCE__* handle = nullptr;
    GetModuleHandleExW(flags | (address != nullptr ? module_from_address : 0),
                       static_cast<const wchar_t*>(address), &handle);
    return handle;
}

} // namespace os::win32

library_image find_library(const void* address) noexcept {
    using os::win32::module_count_unchanged;
    const void* const image = os::win32::module_handle(address, module_count_unchanged);
    if (image == nullptr || image == os::win32::module_handle(nullptr, module_count_unchanged)) {
        return {};
    }
    constexpr std::size_t pe_header_offset = 0x3C; // IMAGE_DOS_HEADER::e_lfanew
    constexpr std::size_t size_of_image = 0x50;    // in IMAGE_NT_HEADERS, for 32 and 64 bits
    const auto pe_header = read_image<std::uint32_t>(image, pe_header_offset);
    return {reinterpret_cast<std::uintptr_t>(image),
            read_image<std::uint32_t>(image, pe_header + size_of_image)};
}

void* reopen_library(const library_image& library) noexcept {
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    return os::win32::module_handle(reinterpret_cast<const void*>(library.begin), 0);
}

void close_library(void* handle) noexcept {
    os::win32::FreeLibrary(static_cast<::HINSTANCE__*>(handle));
}

#elif defined(__ELF__) && defined(RTLD_NOLOAD)

// Before glibc 2.34 these are in libdl, which a program need not link. Each is null without it.
[[gnu::weakref("dladdr")]] static decltype(::dladdr) weak_dladdr;
[[gnu::weakref("dlsym")]] static decltype(::dlsym) weak_dlsym;
[[gnu::weakref("dlclose")]] static decltype(::dlclose) weak_dlclose;

// The first fields of ELF's headers, for 32 and 64 bits. <elf.h> would define thousands of macros.

struct elf_header {
    unsigned char identification[16];
    std::uint16_t type, machine;
    std::uint32_t version;
    std::uintptr_t entry, segments_offset, sections_offset;
    std::uint32_t flags;
    std::uint16_t header_size, segment_size, segment_count;
};

struct elf_segment {
    std::uint32_t type; // with 64 bits, the flags lie in the padding after this
    std::uintptr_t offset, address, physical_address, file_size, memory_size;
};

library_image find_library(const void* address) noexcept {
    constexpr std::uint16_t shared_object = 3; // ET_DYN
    constexpr std::uint32_t loaded = 1;        // PT_LOAD
    constexpr std::uint32_t interpreter = 3;   // PT_INTERP, which marks an executable
    ::Dl_info found{};
    if (&weak_dladdr == nullptr || &weak_dlsym == nullptr || &weak_dlclose == nullptr ||
        weak_dladdr(address, &found) == 0) {
        return {};
    }
    const auto header = read_image<elf_header>(found.dli_fbase, 0);
    bool is_library = header.type == shared_object;
    std::uintptr_t low = UINTPTR_MAX;
    std::uintptr_t high = 0;
    for (std::size_t index = 0; is_library && index < header.segment_count; ++index) {
        const auto segment = read_image<elf_segment>(
            found.dli_fbase, header.segments_offset + (index * header.segment_size));
        is_library = segment.type != interpreter;
        if (segment.type == loaded) { // these are sorted by address
            low = segment.address < low ? segment.address : low;
            high = segment.address + segment.memory_size;
        }
    }
    void* const open = is_library ? weak_dlsym(RTLD_DEFAULT, "dlopen") : nullptr;
    if (open == nullptr) {
        return {};
    }
    return {reinterpret_cast<std::uintptr_t>(found.dli_fbase), high - low, found.dli_fname,
            reinterpret_cast<decltype(library_image::open)>(open)};
}

void* reopen_library(const library_image& library) noexcept {
    return library.open(library.name, RTLD_LAZY | RTLD_NOLOAD);
}

/// Whether `exit` is among the callers. It destroys the static variables of a library that is still
/// loaded, and glibc would unmap that library under their destructors. No `atexit` function can be
/// sure to run before those, so this looks at the stack.
inline bool is_exiting() noexcept {
#if defined(__GLIBC__)
    static constinit std::atomic<void*> exit_function{nullptr};
    if (exit_function.load(std::memory_order_relaxed) == nullptr) {
        exit_function.store(weak_dlsym(RTLD_DEFAULT, "exit"), std::memory_order_relaxed);
    }
    const auto visit = [](::_Unwind_Context* frame, void* is_found) -> ::_Unwind_Reason_Code {
        *static_cast<bool*>(is_found) =
            ::_Unwind_GetRegionStart(frame) ==
            reinterpret_cast<std::uintptr_t>(exit_function.load(std::memory_order_relaxed));
        return *static_cast<bool*>(is_found) ? ::_URC_END_OF_STACK : ::_URC_NO_REASON;
    };
    bool is_found = false;
    ::_Unwind_Backtrace(visit, &is_found);
    return is_found;
#else
    return false;
#endif
}

void close_library(void* handle) noexcept {
    if (!is_exiting()) {
        static_cast<void>(weak_dlclose(handle));
    }
}

#elif defined(__APPLE__)

library_image find_library(const void* address) noexcept {
    constexpr std::size_t file_type_offset = 12; // mach_header::filetype
    constexpr std::uint32_t executable = 2;      // MH_EXECUTE
    ::Dl_info found{};
    if (::dladdr(address, &found) == 0 ||
        read_image<std::uint32_t>(found.dli_fbase, file_type_offset) == executable) {
        return {};
    }
    return {reinterpret_cast<std::uintptr_t>(found.dli_fbase), 0, found.dli_fname};
}

void* reopen_library(const library_image& library) noexcept {
    return ::dlopen(library.name, RTLD_LAZY | RTLD_LOCAL | RTLD_NOLOAD);
}

void close_library(void* handle) noexcept {
    static_cast<void>(::dlclose(handle));
}

#else

library_image find_library(const void*) noexcept {
    return {};
}

void* reopen_library(const library_image&) noexcept {
    return nullptr;
}

void close_library(void*) noexcept {}

#endif

} // namespace keel::inline KEEL_ABI::detail
