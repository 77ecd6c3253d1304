#pragma once

// What a running graph saves besides its nodes. The names of these types, of their fields and of
// the enumerators are in files, so they cannot change. Times are in ticks; see game_time.hpp.

#include <keel/codec/field_access.hpp>
#include <keel/core/config.hpp>
#include <keel/flow/saved_value.hpp>
#include <keel/object/weak.hpp>
#include <keel/reflect/entries.hpp>

#include <concepts>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace keel::inline KEEL_ABI::detail {

/// What a `flow_event` does when it is due.
enum class event_kind {
    timer, ///< Calls the node's `on_wake`.
    call,  ///< Calls a slot, for `graph::post`.
    start, ///< Starts a node that joined after the graph had started.
};

/// Something that a graph will do at a later time.
struct flow_event {
    std::int64_t due = 0;
    event_kind kind = event_kind::timer;
    weak<any_object> node = {};
    /// For a call, the name of the slot.
    std::string slot = {};
    /// The value that was given to a timer, or the arguments of a call.
    flow::saved_value data = {};

    template <std::same_as<flow_event> Self>
    friend constexpr auto describe(tag<Self>) {
        return keel::members(keel::member<&Self::due>(), keel::member<&Self::kind>(),
                             keel::member<&Self::node>(), keel::member<&Self::slot>(),
                             keel::member<&Self::data>().named("value"));
    }
};

/// A running graph's time, and its events in the order that they will happen.
struct flow_state {
    std::int64_t time = 0;
    std::vector<flow_event> events;

    template <std::same_as<flow_state> Self>
    friend constexpr auto describe(tag<Self>) {
        return keel::members(keel::member<&Self::time>("In ticks, 705,600,000 a second"),
                             keel::member<&Self::events>());
    }
};

template <>
inline constexpr bool is_accepted_as_saved<std::optional<flow_state>> = true;

} // namespace keel::inline KEEL_ABI::detail
