#pragma once

#include <keel/wire/state.hpp>

#include <keel/core/text.hpp>
#include <keel/wire/error_trap.hpp>

#include <utility>

namespace keel::inline KEEL_ABI::detail {

std::string wire_text(std::string_view sender, std::string_view signal_name,
                      std::string_view target, std::string_view slot_name) {
    return concatenate({sender, ".", signal_name, " -> ", target, ".", slot_name});
}

std::string wire_ends::text() const {
    if (slot->is_far()) { // its name has its class
        return concatenate({wire_error_trap::name_of(sender, *sender_type), ".", source->notes.name,
                            " -> ", slot->notes.name});
    }
    return wire_text(wire_error_trap::name_of(sender, *sender_type), source->notes.name,
                     wire_error_trap::name_of(target, *target_type), slot->notes.name);
}

wire_state::wire_state(const wire_ends& ends, vector<feed>&& sources) noexcept
    : wire_ends(ends), feeds(std::move(sources)) {}

wire_state::~wire_state() {
    unhook();
    if (slot->is_far()) {
        slot->release_far(*slot);
    }
}

} // namespace keel::inline KEEL_ABI::detail
