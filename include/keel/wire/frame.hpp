#pragma once

// Stops wires that fire one another without end. A "cascade" is all the deliveries that one firing
// causes, directly or through other wires.

#include <keel/core/config.hpp>
#include <keel/core/runtime.hpp>
#include <keel/core/stack.hpp>
#include <keel/wire/state.hpp>

#include <cstddef>
#include <cstdint>

namespace keel::inline KEEL_ABI::detail {

inline constexpr std::size_t wire_depth_limit = 1024;

/// How many levels a relayed wire counts as. It takes several times the stack of a direct one.
inline constexpr std::size_t relay_depth = 4;

/// Exists on the stack while a wire calls its slot. A thread's frames form a list, from the
/// innermost outwards.
class wire_frame {
public:
    explicit wire_frame(const wire_state& wire, std::size_t levels = 1) noexcept
        : thread_(this_thread_state()), wire_(&wire), outer_(thread_.innermost_wire),
          depth_(outer_ == nullptr ? levels : outer_->depth_ + levels),
          position_(stack_position(this)) {
        thread_.innermost_wire = this;
    }

    wire_frame(const wire_frame&) = delete;
    wire_frame& operator=(const wire_frame&) = delete;
    ~wire_frame() { thread_.innermost_wire = outer_; }

    /// False if the cascade is too deep, has used up its allowance, or has nearly filled the stack.
    /// The error has then been reported. It is also false while wires are muted.
    [[nodiscard]] bool may_deliver() {
        if (thread_.are_wires_muted) [[unlikely]] {
            return false;
        }
        if (outer_ == nullptr) [[likely]] {
            return true;
        }
        return (depth_ <= wire_depth_limit && --thread_.wire_allowance >= 0 &&
                (stack_room::is_ample(position_) || has_stack_room())) ||
               stop();
    }

    /// A scope in which the number of nested deliveries can be limited. The depth limit is not
    /// enough: a chain of 60 nodes that each fire the next twice has no loop, but would never
    /// finish.
    class budget_scope {
    public:
        budget_scope() noexcept : before_(this_thread_state().wire_allowance) {}
        budget_scope(const budget_scope&) = delete;
        budget_scope& operator=(const budget_scope&) = delete;
        ~budget_scope() { this_thread_state().wire_allowance = before_; }

        /// Allows `count` nested deliveries from now on.
        static void renew(std::int64_t count) noexcept {
            this_thread_state().wire_allowance = count;
        }

    private:
        std::int64_t before_;
    };

private:
    /// Whether the stack has room for this slot, judging by the most that it used earlier in the
    /// cascade. If this wire is delivering already, it is probably in an endless loop. It then
    /// stops earlier, to leave room for the other slots that the loop calls.
    [[nodiscard]] KEEL_NOINLINE KEEL_API bool has_stack_room() const noexcept;

    /// Reports the error, and returns false. It stops the whole cascade, by setting the depth of
    /// each frame past the limit. Otherwise a loop that branches would go on just below the limit.
    KEEL_COLD KEEL_API bool stop();

    thread_state& thread_;
    const wire_state* wire_;
    wire_frame* outer_;
    std::size_t depth_;
    std::uintptr_t position_;
};

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/wire/frame.ipp>
#endif
