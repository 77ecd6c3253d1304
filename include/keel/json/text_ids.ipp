#pragma once

#include <keel/json/text_ids.hpp>

#include <keel/core/error.hpp>
#include <keel/core/exchange.hpp>
#include <keel/core/nearest.hpp>
#include <keel/core/pages.hpp>
#include <keel/core/text_hash.hpp>
#include <keel/core/text_words.hpp>

#include <algorithm>
#include <array>
#include <bit>

namespace keel::inline KEEL_ABI::detail {

/// Whether two fields can share an array. Structs and enums are left for the loader to compare.
inline bool have_same_layout(const draft_type& left, const draft_type& right) {
    return &left == &right || (left.code == right.code && left.length == right.length &&
                               std::equal(left.parts.begin(), left.parts.end(), right.parts.begin(),
                                          right.parts.end(), have_same_layout));
}

bool fail_repeated_id(text_input& in, json_tape::node id, json_tape::node earlier) {
    return in.fail(id, errc::bad_text,
                   {"the id \"", in.tape.string(id), "\" is already that of the object on line ",
                    in.locate({errc::bad_text, ""}, earlier).line().value_or(0)});
}

void text_ids::reserve(std::size_t count) {
    index_bits_ = static_cast<unsigned>(std::bit_width(count + (count / 2) + 1));
    reserve_to_fill(objects, count);
    reserve_to_fill(places_, std::size_t{1} << index_bits_);
    places_.resize(std::size_t{1} << index_bits_);
}

void text_ids::add(node source, std::string_view id, draft_definition& type) {
    id_bytes_.append(id.data(), id.size());
    objects.push_back(
        {source, id_bytes_.size(), &type, static_cast<object_id>(objects.size() + 1)});
}

const text_object* text_ids::make_index() noexcept {
    // A large table is not in the cache, so the places of a batch are all fetched before any is
    // used.
    std::array<std::uint64_t, 16> hashes{};
    for (std::size_t first = 0; first < objects.size(); first += hashes.size()) {
        const std::size_t count = (std::min)(hashes.size(), objects.size() - first);
        for (std::size_t step = 0; step < count; ++step) {
            hashes[step] = hash_of_id(id_of(objects[first + step]));
            prefetch(&places_[static_cast<std::size_t>(hashes[step] >> (64 - index_bits_))]);
        }
        for (std::size_t step = 0; step < count; ++step) {
            std::uint64_t& place = place_of(id_of(objects[first + step]), hashes[step]);
            if (place != 0) {
                return &objects[first + step];
            }
            place = (hashes[step] << index_bits_) | (first + step + 1);
        }
    }
    return nullptr;
}

void text_ids::release() noexcept {
    objects = {};
    instances = {};
    id_bytes_ = {};
    places_ = {};
}

text_object* text_ids::find(std::string_view id) noexcept {
    if (expected_ < objects.size() && is_same_text(id_of(objects[expected_]), id)) {
        return &objects[expected_];
    }
    const std::uint64_t place = places_.empty() ? 0 : place_of(id, hash_of_id(id));
    return place == 0 ? nullptr : &object_in(place);
}

std::uint64_t text_ids::hash_of_id(std::string_view id) const noexcept {
    // The table's address is the seed, so that a file cannot easily bring ids that all collide.
    return hash_text(id, reinterpret_cast<std::uintptr_t>(places_.data()));
}

std::uint64_t& text_ids::place_of(std::string_view id, std::uint64_t hash) noexcept {
    const std::size_t mask = places_.size() - 1;
    for (auto index = static_cast<std::size_t>(hash >> (64 - index_bits_));;
         index = (index + 1) & mask) {
        std::uint64_t& place = places_[index];
        if (place == 0 || ((place ^ (hash << index_bits_)) <= mask &&
                           is_same_text(id_of(object_in(place)), id))) {
            return place;
        }
    }
}

text_object& text_ids::object_in(std::uint64_t place) noexcept {
    return objects[static_cast<std::size_t>(place & (places_.size() - 1)) - 1];
}

bool text_ids::use_array(text_input& in, node id, const draft_type& type, text_array*& found) {
    const std::string_view name = in.tape.string(id);
    const auto known = arrays.find(name);
    if (known == arrays.end()) {
        return in.fail(id, errc::bad_text, {"no array has the id \"", name, "\""});
    }
    found = &known->second;
    if (found->type != nullptr && found->mark == 0) {
        return in.fail(id, errc::bad_text, {"an array contains itself: \"", name, "\""});
    }
    if (found->type != nullptr && !have_same_layout(*found->type, type)) {
        return in.fail(id, errc::wrong_type,
                       {"the array \"", name, "\" is shared with a field of another type"});
    }
    found->is_used = true;
    return true;
}

bool text_ids::find_mentions(text_input& in, node value, bool is_in_table, json_nodes& ids) {
    const json_tape& tape = in.tape;
    for (json_nodes pending{value}; !pending.empty();) {
        const node next = pending.back();
        pending.pop_back();
        if (!in.spend_effort(next, tape.end_of(next) - next)) {
            return false;
        }
        for (node each = next; each != tape.end_of(next); ++each) {
            if (!tape.is(each, json_tape::kind::string)) {
                continue;
            }
            if (is_in_table && !in.spend_effort_on_string(each)) {
                return false;
            }
            if (find(tape.string(each)) != nullptr) {
                ids.push_back(each);
            }
            if (const auto array = arrays.find(tape.string(each));
                array != arrays.end() && !detail::exchange(array->second.is_used, true)) {
                pending.push_back(array->second.key + 1);
            }
        }
    }
    return true;
}

bool text_ids::find_member(text_input& in, node id, text_object*& found) {
    return instances.find_or_add_member(in, id, found) &&
           (found != nullptr || fail_unknown_id(in, id));
}

bool text_ids::fail_unknown_id(text_input& in, node id) const {
    nearest_name nearest{in.tape.string(id)};
    for (const text_object& each : objects) {
        nearest.offer(id_of(each));
    }
    for (const box<text_member>& each : instances.members) {
        nearest.offer(in.tape.string(each->id));
    }
    in.mistake = text_mistake::unknown_id;
    return in.fail(id, errc::bad_text,
                   {"no object has the id \"", in.tape.string(id), "\"", nearest.hint()});
}

} // namespace keel::inline KEEL_ABI::detail
