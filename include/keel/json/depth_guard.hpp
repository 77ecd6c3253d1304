#pragma once

#include <keel/codec/nesting.hpp>
#include <keel/core/config.hpp>
#include <keel/core/error.hpp>
#include <keel/core/stack.hpp>
#include <keel/json/spelling.hpp>

#include <cstddef>
#include <optional>

namespace keel::inline KEEL_ABI::detail {

/// Stops a recursion over the values of a text that is being printed, before it fills the stack or
/// goes deeper than a load accepts.
class depth_guard {
public:
    /// `nesting` is that of the `limits`.
    explicit depth_guard(std::size_t nesting) noexcept
        : limit_(json_depth_limit(nesting) - spare_levels),
          stack_(nesting <= default_nesting_limit) {}

    /// Whether a value may lie inside so many others. If not, it sets `failure`.
    [[nodiscard]] bool allows(std::size_t depth, std::optional<error>& failure) {
        return depth <= shallow || allows_deep(depth, failure);
    }

private:
    /// Most values are no deeper than this, so the stack is not measured for them.
    static constexpr std::size_t shallow = 8;

    /// The file, its objects and their wires add a few levels of JSON around a value, and one value
    /// may take two.
    static constexpr std::size_t spare_levels = 32;

    KEEL_NOINLINE bool allows_deep(std::size_t depth, std::optional<error>& failure) {
        if (!stack_.has_room()) {
            failure = make_error(errc::limit_exceeded, {stack_is_full});
        } else if (depth >= limit_) {
            failure = make_error(errc::limit_exceeded,
                                 {"the text would be nested too deeply; raise limits.nesting"});
        }
        return !failure;
    }

    std::size_t limit_;
    stack_gauge stack_;
};

} // namespace keel::inline KEEL_ABI::detail
