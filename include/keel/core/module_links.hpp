#pragma once

#include <keel/core/code_module.hpp>
#include <keel/core/config.hpp>

namespace keel::inline KEEL_ABI::detail {

struct module_link;

/// What one long-lived thing has to do with modules that may be unloaded. It is one pointer, and
/// stays null in a program without plugins. Its destructor undoes all that was asked of it.
///
/// One thread at a time may use it. See code_module.hpp for where a pin may be released.
class module_links {
public:
    using unload_callback = void (*)(void* target) noexcept;

    module_links() = default;
    module_links(module_links&& other) noexcept : first_(other.first_) { other.first_ = nullptr; }
    module_links& operator=(const module_links&) = delete;
    ~module_links() { clear(); }

    /// Keeps the module in memory. Asking twice is the same as asking once.
    void pin(code_module& home) {
        if (home.may_unload()) [[unlikely]] {
            add(home, kind::pin, nullptr, nullptr);
        }
    }

    /// Makes `has_unloaded` true once the module is unloaded. It suits a table that can be made
    /// again. Asking twice is the same as asking once.
    void watch(code_module& home) {
        if (home.may_unload()) [[unlikely]] {
            add(home, kind::watch, nullptr, nullptr);
        }
    }

    /// Watches every module that the other pins.
    void watch_pinned(const module_links& other) { add_from(other, kind::pin, kind::watch); }

    /// Pins every module that the other watches. None may have been unloaded.
    void pin_watched(const module_links& other) { add_from(other, kind::watch, kind::pin); }

    /// Calls `callback(target)` when the module is unloaded or the program ends: after the module's
    /// static variables are destroyed, while its code is still there. The callback may destroy this
    /// object. It must be a function of that module, or one that lasts as long.
    void on_unload(code_module& home, unload_callback callback, void* target) {
        if (home.may_unload()) [[unlikely]] {
            add(home, kind::callback, callback, target);
        }
    }

    /// Undoes `on_unload`, and gives `module_pin::during_call` for its module if that is loaded.
    /// Hold it while destroying a slot or the like, whose captures may have that module's last pin.
    [[nodiscard]] KEEL_API module_pin cancel_callback() noexcept;

    /// Whether any module that was given to `watch` has been unloaded.
    [[nodiscard]] bool has_unloaded() const noexcept { return !empty() && find_unloaded(); }

    [[nodiscard]] bool empty() const noexcept { return first_ == nullptr; }

    /// Takes over all of the other's links.
    KEEL_API void take(module_links& other) noexcept;

    /// Undoes everything. A module may be unloaded before this returns.
    void clear() noexcept {
        if (!empty()) [[unlikely]] {
            remove_all();
        }
    }

    /// Runs the callbacks of a module that is being unloaded, and tells those who watch it.
    KEEL_API static void announce_unload(code_module& home) noexcept;

private:
    friend module_link;

    enum class kind : unsigned char { pin, watch, callback };

    KEEL_COLD KEEL_API void add(code_module& home, kind purpose, unload_callback callback,
                                void* target);
    KEEL_COLD KEEL_API void add_from(const module_links& other, kind found, kind added);
    [[nodiscard]] KEEL_API bool find_unloaded() const noexcept;
    KEEL_COLD KEEL_API void remove_all() noexcept;

    module_link* first_ = nullptr;
};

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/core/module_links.ipp>
#endif
