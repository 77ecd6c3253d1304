#pragma once

// Starts and stops a program's subsystems in the order of their needs. These modules have nothing
// to do with shared libraries.

#include <keel/core/config.hpp>
#include <keel/core/exchange.hpp>
#include <keel/core/names.hpp>
#include <keel/core/result.hpp>
#include <keel/engine/module_order.hpp>

#include <atomic>
#include <cstddef>
#include <string_view>
#include <type_traits>
#include <utility>

namespace keel::inline KEEL_ABI {
namespace detail {

/// One module at run time.
struct module_state {
    std::string_view name;
    result<void> (*start)();
    void (*stop)();
    /// How many `running_modules` need it. It changes under a lock, but `is_running` takes none,
    /// because a `stop` may wait for a thread that asks. That thread sees all that `start` did.
    std::atomic<std::size_t> users = 0;
    /// Whether its own `start` or `stop` is running.
    bool is_changing = false;
};

/// Calls the module's `start`, if it has one.
template <class Module>
result<void> start_module() {
    if constexpr (requires { Module::start(); }) {
        using answer = decltype(Module::start());
        static_assert(std::is_void_v<answer> || std::is_same_v<answer, result<void>>,
                      "keel: a module's start returns void or keel::result<void>");
        if constexpr (std::is_void_v<answer>) {
            Module::start();
        } else {
            return Module::start();
        }
    } else {
        static_assert(
            requires { &module_probe<Module>::start; } && !requires { &Module::start; },
            "keel: a module's start is public and static, and takes nothing");
    }
    return {};
}

/// Calls the module's `stop`, if it has one.
template <class Module>
void stop_module() {
    if constexpr (requires { Module::stop(); }) {
        Module::stop();
    } else {
        static_assert(
            requires { &module_probe<Module>::stop; } && !requires { &Module::stop; },
            "keel: a module's stop is public and static, and takes nothing");
    }
}

/// It needs no constructor, so any static initialiser may use it, whatever the link order.
template <class Module>
inline constinit module_state state_of_module{unqualified(type_name<Module>), &start_module<Module>,
                                              &stop_module<Module>};

/// The states of these modules, followed by null.
template <class... Ordered>
module_state* const* states_of(modules<Ordered...>) noexcept {
    static constexpr module_state* states[] = {&state_of_module<Ordered>..., nullptr};
    return states;
}

} // namespace detail

class running_modules;

template <class... Modules>
result<running_modules> start();

/// Keeps some modules running. A module stops when the last `running_modules` that needs it is
/// destroyed, and before the modules that it needs itself.
class [[nodiscard]] running_modules {
public:
    running_modules() = default;
    running_modules(running_modules&& other) noexcept
        : states_(other.states_), count_(detail::exchange(other.count_, 0)) {}

    running_modules& operator=(running_modules other) noexcept {
        detail::swap_values(states_, other.states_);
        detail::swap_values(count_, other.count_);
        return *this;
    }

    ~running_modules() { stop(); }

    /// Does what the destructor would, and leaves this empty.
    KEEL_NOINLINE KEEL_API void stop() noexcept;

private:
    template <class... Modules>
    friend result<running_modules> start();

    KEEL_NOINLINE KEEL_API static result<running_modules>
    start_all(detail::module_state* const* ordered);

    /// The modules that it keeps running, in the order of their start.
    detail::module_state* const* states_ = nullptr;
    std::size_t count_ = 0;
};

/// Starts whichever of the modules and their needs are not running. If one fails, those that this
/// call started stop again. Any thread may call it, and so may a static initialiser.
///
///     const keel::result<keel::running_modules> engine = keel::start<Renderer, Audio>();
template <class... Modules>
result<running_modules> start() {
    return running_modules::start_all(detail::states_of(start_order<Modules...>{}));
}

/// Whether a module's `start` has returned, and its `stop` has not begun. It never waits.
template <class Module>
[[nodiscard]] bool is_running() noexcept {
    return detail::state_of_module<Module>.users != 0;
}

} // namespace keel::inline KEEL_ABI

#if KEEL_INCLUDE_BODIES
#include <keel/engine/modules.ipp>
#endif
