#pragma once

// A module, here, is the executable or one shared library. When a plugin is unloaded, its functions
// and constants go with it. So whatever keel keeps that points into a module does one of two
// things:
//
// - Data, such as a `value`, pins the module: it stays in memory until the data is gone.
// - A callback, such as a slot, is removed when the module is unloaded. See module_links.hpp.
//
// Releasing the last pin may unload the module at once. So a pin must be released by the code that
// calls into the module, after that call has returned, and never by a virtual destructor or by the
// deleter of a std::shared_ptr.

#include <keel/core/config.hpp>
#include <keel/core/dynamic_loader.hpp>
#include <keel/core/spin_lock.hpp>

#include <atomic>
#include <cstddef>
#include <cstdint>

namespace keel::inline KEEL_ABI::detail {

class callback_scope;
class module_links;
struct unload_list;

/// False if the compiler's options show that this file is for an executable.
#if defined(__EMSCRIPTEN__) || (defined(__ELF__) && (defined(__PIE__) || !defined(__PIC__)))
#define KEEL_MAY_BE_PLUGIN 0
#else
#define KEEL_MAY_BE_PLUGIN 1
#endif

/// Stands for one module, and lies inside it: see `this_module`. Any thread may call any function.
/// For the executable they do nothing, after one test.
class code_module {
public:
    /// False for the executable, and for keel's own library with KEEL_SHARED.
    [[nodiscard]] bool may_unload() noexcept { return !is_known_to_stay() && is_library(); }

    /// A quicker test, which is false for any module until `may_unload` or `pin` has been called.
    [[nodiscard]] bool is_known_to_stay() const noexcept {
        return lifetime_.load(std::memory_order_relaxed) == lifetime::permanent;
    }

    /// Whether this is the address of one of a library's static variables.
    [[nodiscard]] KEEL_API bool contains(const void* address) noexcept;

    /// Pins the module for the thing at `holder`. One of the module's own static variables pins
    /// nothing: only unloading destroys it, so its pin would never be released.
    void pin(const void* holder = nullptr) noexcept {
        if (!is_known_to_stay()) [[unlikely]] {
            add_pin(holder);
        }
    }

    /// Undoes `pin`, for the same `holder`. The module may be unloaded before this returns.
    void unpin(const void* holder = nullptr) noexcept {
        if (!is_known_to_stay()) [[unlikely]] {
            remove_pin(holder);
        }
    }

    [[nodiscard]] bool is_pinned() const noexcept {
        return pins_.load(std::memory_order_relaxed) != 0;
    }

    /// Makes later pins do nothing. It is called when the module's static variables are gone.
    void ignore_pins() noexcept { lifetime_.store(lifetime::permanent, std::memory_order_release); }

private:
    friend callback_scope;
    friend module_links;

    enum class lifetime : std::uint8_t { unknown, permanent, unloadable };

    /// Asks the system the first time.
    KEEL_NOINLINE KEEL_API bool is_library() noexcept;

    KEEL_NOINLINE KEEL_API void add_pin(const void* holder) noexcept;
    KEEL_NOINLINE KEEL_API void remove_pin(const void* holder) noexcept;

    std::atomic<lifetime> lifetime_{lifetime::unknown};
    /// Guards `unloading_`, and the only write of `image_`.
    spin_lock lock_;
    library_image image_;

    /// While there are pins, keel holds one of the loader's counts on the library.
    std::atomic<std::size_t> pins_{0};
    std::atomic<void*> handle_{nullptr};

    /// Gives this thread's innermost `callback_scope`. Null until the module has had one.
    std::atomic<callback_scope*& (*)() noexcept> innermost_scope_{nullptr};
    /// Who is to be told of the unloading. It is made on first use.
    unload_list* unloading_ = nullptr;
};

/// The module that the calling code is in. With KEEL_SHARED, that is keel's library for any code in
/// an .ipp file, so a header must pass its own down. Constant tables note it in a member `home`.
KEEL_PER_MODULE inline constinit code_module this_module;

/// Clang 19 ignores KEEL_PER_MODULE on a member template of a class template. Such a function also
/// takes this type as a default template argument, which has the same effect there.
struct KEEL_PER_MODULE per_module{};

/// Owns one pin of a module, or none. A copy owns another.
class module_pin {
public:
    module_pin() = default;

    explicit module_pin(code_module& home) noexcept : home_(home.may_unload() ? &home : nullptr) {
        if (home_ != nullptr) {
            home_->pin();
        }
    }

    /// For a call into the module that may release its last pin. If it has none, the program keeps
    /// it open, and so the result is empty.
    static module_pin during_call(code_module& home) noexcept {
        return home.is_pinned() ? module_pin{home} : module_pin{};
    }

    module_pin(const module_pin& other) noexcept : home_(other.home_) {
        if (home_ != nullptr) {
            home_->pin();
        }
    }

    module_pin(module_pin&& other) noexcept : home_(other.home_) { other.home_ = nullptr; }

    module_pin& operator=(module_pin other) noexcept {
        code_module* const old = home_;
        home_ = other.home_;
        other.home_ = old;
        return *this;
    }

    ~module_pin() {
        if (home_ != nullptr) {
            home_->unpin();
        }
    }

private:
    code_module* home_ = nullptr;
};

/// Marks a callback that is running in a pinned module. The program may have closed that module
/// already, and the callback may release its last pin. Unloading must then wait until the callback
/// has returned, so the scope takes that pin over.
///
/// Holding a `module_pin` around the call does the same. This is for slots, where the two atomic
/// operations would take longer than the call.
class callback_scope {
public:
    explicit callback_scope(code_module& home) noexcept : home_(home) {
        if (home.is_pinned()) [[unlikely]] {
            enter();
        }
    }

    callback_scope(const callback_scope&) = delete;
    callback_scope& operator=(const callback_scope&) = delete;

    ~callback_scope() {
        if (innermost_ != nullptr) [[unlikely]] {
            *innermost_ = outer_;
        }
    }

    /// Whether the scope has taken a pin over. Its owner must then see that `unpin` is called,
    /// outside the module's code.
    [[nodiscard]] bool has_last_pin() const noexcept { return has_last_pin_; }

private:
    friend code_module;

    KEEL_NOINLINE KEEL_API void enter() noexcept;
    KEEL_API static callback_scope*& innermost_on_thread() noexcept;

    code_module& home_;
    /// Null if the module had no pin. The program itself then keeps it open.
    callback_scope** innermost_ = nullptr;
    callback_scope* outer_ = nullptr;
    bool has_last_pin_ = false;
};

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/core/code_module.ipp>
#endif
