#pragma once

#include <keel/json/text_instances.hpp>

#include <keel/codec/encoder.hpp>
#include <keel/core/exchange.hpp>
#include <keel/core/sort.hpp>
#include <keel/core/text.hpp>
#include <keel/format/instances.hpp>

#include <algorithm>

namespace keel::inline KEEL_ABI::detail {

std::string prefix_of_instance(const json_tape& tape, json_tape::node instance) {
    const json_tape::node given = tape.find(instance, prefix_field);
    return tape.is(given, json_tape::kind::string)
               ? std::string{tape.string(given)}
               : concatenate({tape.find_string(instance, "$id"), "/"});
}

text_instance& text_instances::of(const text_object& object) noexcept {
    return *std::partition_point(all.begin(), all.end(), [&](const text_instance& each) {
        return each.source < object.source;
    });
}

text_member* text_instances::find_member(std::string_view id) const noexcept {
    const name_table::entry* const known = member_indices_.find(id);
    return known == nullptr ? nullptr : members[known->second].get();
}

text_member& text_instances::add_member(const json_tape& tape, text_instance& owner, node id,
                                        draft_definition& type) {
    const std::size_t index = members.size();
    const auto number = static_cast<object_id>(object_count + index + 1);
    text_member& added = *members.push_back(make_box<text_member>());
    added = {{owner.source, 0, &type, number, true, text_object::role::member}, id};
    member_indices_[tape.string(id)] = index;
    owner.members.push_back(&added);
    return added;
}

bool text_instances::find_or_add_member(text_input& in, node id, text_object*& found) {
    const std::string_view text = in.tape.string(id);
    if (text_member* const known = find_member(text)) {
        found = &known->object;
        return true;
    }
    if (!detail::exchange(has_indexed_owners_, true)) {
        index_owners(in.tape);
    }
    const name_table::entry* owner = by_inner_id_.find(text);
    for (std::size_t index = 0; owner == nullptr && index < prefix_lengths_.size(); ++index) {
        const std::size_t length = prefix_lengths_[index];
        if (!in.spend_effort(id, length < text.size() ? 1 + (length / 16) : 1)) {
            return false;
        }
        owner = length < text.size() ? by_prefix_.find(text.substr(0, length)) : nullptr;
    }
    found = owner == nullptr
                ? nullptr
                : &add_member(in.tape, all[owner->second], id, *type_without_class).object;
    return true;
}

void text_instances::index_owners(const json_tape& tape) {
    for (std::size_t index = 0; index < all.size(); ++index) {
        if (const std::string& prefix = all[index].prefix; !prefix.empty()) {
            by_prefix_.insert({prefix, index});
            prefix_lengths_.push_back(prefix.size());
        }
        for (const node id : tape.values_in(tape.find(all[index].source, ids_field))) {
            if (tape.is(id, json_tape::kind::string)) {
                by_inner_id_.insert({tape.string(id), index});
            }
        }
    }
    detail::sort(prefix_lengths_, [](std::size_t left, std::size_t right) { return left > right; });
    prefix_lengths_.shorten(static_cast<std::size_t>(
        std::unique(prefix_lengths_.begin(), prefix_lengths_.end()) - prefix_lengths_.begin()));
}

} // namespace keel::inline KEEL_ABI::detail
