#pragma once

#include <keel/engine/label.hpp>

#include <keel/core/exchange.hpp>
#include <keel/core/spin_lock.hpp>
#include <keel/core/text.hpp>
#include <keel/object/lifetime.hpp>

namespace keel::inline KEEL_ABI::detail {

void write_label(any_object& target, std::string_view text) {
    if (side_block* const side = side_block_of(target)) {
        char* const copy = new char[text.size()];
        text.copy(copy, text.size());
        const spin_lock::guard held{side->label_lock};
        delete[] detail::exchange(side->label, copy);
        side->label_size = text.size();
    }
}

std::string read_label(const any_object& target) {
    // An object that waits in a `teardown_queue` uses its side pointer for the queue.
    const side_block* const side =
        keel_state(target).count.is_ending() ? nullptr : existing_side_block(target);
    if (side == nullptr) {
        return {};
    }
    const spin_lock::guard held{side->label_lock};
    return std::string{std::string_view{side->label, side->label_size}};
}

std::string labelled(std::string_view class_name, std::string_view label) {
    return label.empty() ? std::string{class_name} : concatenate({class_name, " \"", label, "\""});
}

} // namespace keel::inline KEEL_ABI::detail
