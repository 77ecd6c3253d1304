#pragma once

// The state that a process has one of: its handlers, allocator, reporters and object counts.
//
// With KEEL_SHARED there is one `runtime`, in keel's library. Otherwise each module that hides its
// symbols has a copy of keel, with a runtime of its own. Joining catalogs merges their runtimes
// into a group, whose leader holds the state for all. A member stays in the group until it is
// unloaded, so that its objects are still counted after its catalog has parted.

#include <keel/core/code_module.hpp>
#include <keel/core/config.hpp>
#include <keel/core/spin_lock.hpp>
#include <keel/core/thread_state.hpp>
#include <keel/core/unique_symbols.hpp>

#include <atomic>
#include <cstddef>
#include <cstdint>

namespace keel::inline KEEL_ABI::detail {

/// Each kind of service has a list in the runtime.
enum class service_kind : std::uint8_t {
    // Of these, the newest is in force. A runtime that joins a group gives its own up.
    assertion_handler,
    wire_error_handler,
    allocator,
    // A runtime that joins a group brings these along.
    reporter,
    leak_tracker,
    object_count,
    instances,
    link_directory,
    history,
};

class runtime;

/// The base of whatever is in one of the runtime's lists. The runtime does not own it.
struct service {
    service* older = nullptr;
    /// It is removed from its list when this module is unloaded. It may be null.
    code_module* home = nullptr;
    /// The leader whose list has it, or null. It changes only under that leader's lock.
    std::atomic<runtime*> listed_by{nullptr};
};

/// A function that a module has set as a handler.
struct handler_service : service {
    using erased_function = void (*)();
    erased_function function = nullptr;
};

/// Why `make` cannot just use the allocator of its own heap.
enum class make_flag : std::uint8_t {
    /// The runtime has a leak tracker or another module's allocator, or is not its own leader.
    runtime_has_work = 1,
    slabs_have_space = 2,
};

/// The process-wide state, as one copy of keel sees it. Any thread may call any function.
class runtime {
public:
    /// The runtime of the calling code.
#if defined(KEEL_SHARED)
    KEEL_API static runtime& local() noexcept;
#else
    static inline runtime& local() noexcept;
#endif

    /// Holds the lock of the calling code's group, and gives access to its lists.
    class access {
    public:
        KEEL_API access() noexcept;
        access(const access&) = delete;
        access& operator=(const access&) = delete;
        ~access() { leader_.lock_.unlock(); }

        [[nodiscard]] service* newest(service_kind kind) const noexcept {
            return leader_.list(kind).load(std::memory_order_relaxed);
        }

        /// Makes it the newest of its kind, whether or not it was in the list.
        KEEL_COLD KEEL_API void add(service_kind kind, service& added) const noexcept;

        /// Whether the group has more than one member.
        [[nodiscard]] bool is_shared() const noexcept { return leader_.next_member_ != nullptr; }

    private:
        runtime& leader_;
    };

    /// Takes a service out of whichever group has it, if any does. For example, a host may destroy
    /// what a plugin has made without joining it. The caller must not hold an `access`.
    KEEL_COLD KEEL_API static void unlist(service_kind kind, service& removed) noexcept;

    /// The module that this runtime lies in.
    [[nodiscard]] code_module& home() const noexcept { return *home_; }

    /// Reads the head of a list without the lock. Only a service that is never freed may be used.
    [[nodiscard]] service* peek(service_kind kind) noexcept {
        return leader().list(kind).load(std::memory_order_acquire);
    }

    /// Merges the groups of two runtimes. The handlers and the allocator that remain are the
    /// executable's if it is in either group, and otherwise the host's.
    KEEL_NOINLINE KEEL_API static void join(runtime& host, runtime& guest) noexcept;

    /// Removes what a module that is being unloaded has left here.
    KEEL_COLD KEEL_API void forget(code_module& unloaded) noexcept;

    /// Makes `function` the handler of its kind, through the caller's `entry`. It returns the
    /// handler that was in force. Null stands for the default.
    KEEL_NOINLINE KEEL_API static handler_service::erased_function
    replace_handler(service_kind kind, handler_service& entry,
                    handler_service::erased_function function) noexcept;

    /// The handler in force, or null for the default. `pin` keeps its module loaded for the call.
    KEEL_NOINLINE KEEL_API static handler_service::erased_function
    find_handler(service_kind kind, module_pin& pin) noexcept;

    /// Whether no `make_flag` is set. It is relaxed: the slower path synchronises for itself.
    [[nodiscard]] bool makes_plainly() const noexcept {
        return make_flags_.load(std::memory_order_relaxed) == 0;
    }

    [[nodiscard]] bool has(make_flag flag) const noexcept {
        return (make_flags_.load(std::memory_order_relaxed) & static_cast<unsigned>(flag)) != 0;
    }

    KEEL_API void set(make_flag flag, bool is_on) noexcept;

    /// The calling thread's state, which the leader holds for the whole group.
    [[nodiscard]] thread_state& thread() const noexcept {
        const runtime* const other = leader_.load(std::memory_order_acquire);
        if (other == nullptr) [[likely]] {
            return own_thread_state();
        }
        return other->thread_state_();
    }

private:
    static constexpr std::size_t kind_count = 9;

    static thread_state& own_thread_state() noexcept {
        static constinit thread_local thread_state state;
        return state;
    }

    runtime& leader() noexcept {
        runtime* const other = leader_.load(std::memory_order_acquire);
        return other != nullptr ? *other : *this;
    }

    std::atomic<service*>& list(service_kind kind) noexcept {
        return lists_[static_cast<std::size_t>(kind)];
    }

    KEEL_API runtime& lock_leader() noexcept;
    KEEL_API void update_make_flag() noexcept;
    KEEL_COLD KEEL_API void hand_over(runtime& successor, service_kind first_kept) noexcept;

    std::atomic<std::uint8_t> make_flags_{0};
    /// Null if this runtime is its own leader. It changes only under the old leader's lock.
    std::atomic<runtime*> leader_{nullptr};
    thread_state& (*thread_state_)() noexcept = &own_thread_state;
    code_module* home_ = &this_module;

    /// A leader's lock guards its lists, and the chain of members that starts with it.
    spin_lock lock_;
    runtime* next_member_ = nullptr;
    std::atomic<service*> lists_[kind_count]{};
};

// Unlike `this_module`, this may be exported. Modules that the dynamic linker makes share it need
// no join.
#if !defined(KEEL_SHARED)
inline constinit runtime own_runtime;

inline runtime& runtime::local() noexcept {
    return own_runtime;
}

inline thread_state& this_thread_state() noexcept {
    return own_runtime.thread();
}
#else
KEEL_API thread_state& this_thread_state() noexcept;
#endif

/// The entry through which the calling module sets the handler of one kind.
template <service_kind Kind>
KEEL_PER_MODULE inline constinit handler_service own_handler{{nullptr, &this_module}};

/// Sets a handler until the calling module is unloaded, and returns the one before. A null
/// `handler` stands for `fallback`. The caller must be inline and KEEL_PER_MODULE too.
template <service_kind Kind, class Handler>
KEEL_PER_MODULE Handler exchange_handler(Handler handler, Handler fallback) noexcept {
    const handler_service::erased_function before = runtime::replace_handler(
        Kind, own_handler<Kind>, reinterpret_cast<handler_service::erased_function>(handler));
    return before != nullptr ? reinterpret_cast<Handler>(before) : fallback;
}

/// Calls the handler in force, or else `fallback`.
template <class Parameter, class Argument>
void call_handler(service_kind kind, void (*fallback)(Parameter), const Argument& argument) {
    module_pin pin;
    const handler_service::erased_function found = runtime::find_handler(kind, pin);
    (found != nullptr ? reinterpret_cast<void (*)(Parameter)>(found) : fallback)(argument);
}

/// Runs a module's unload callbacks, and takes it out of its runtime.
KEEL_COLD KEEL_API void before_unload(code_module& unloaded) noexcept;

#if KEEL_MAY_BE_PLUGIN
/// Its destructor tells keel that the module is being unloaded. It is constructed before the
/// module's other static variables, and so destroyed after them.
struct unload_notice {
    code_module& home;
    ~unload_notice() { before_unload(home); }
};

#if defined(__GNUC__) && !defined(__APPLE__)
[[gnu::init_priority(101)]]
#endif
KEEL_PER_MODULE inline unload_notice own_unload_notice{this_module};
#endif

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/core/runtime.ipp>
#endif
